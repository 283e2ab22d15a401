#include "tandem/runner/host.hpp"

#include <fmt/format.h>

#include <csignal>

#include "ssh_host.hpp"
#include "tandem/net/memory_file.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/process/compiler_time.hpp"
#include "tandem/process/installation.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

class LocalHost final : public Host {
 public:
  LocalHost(const spec::Host& host, Log log)
      : address_(host.address.empty() ? "127.0.0.1" : host.address), log_(std::move(log)) {}
  ~LocalHost() override {
    if (child_) child_->stop(grace_);
  }

  std::string address() const override { return address_; }
  std::optional<HostUse> remote() const override { return std::nullopt; }
  std::uint16_t free_port() override { return net::free_port(); }
  std::filesystem::path server_program() const override { return runner::server_program(); }

  std::string copy(const std::filesystem::path& text_file) override { return text_file; }
  std::string pass_unnamed(std::string_view text) override { return unnamed_.emplace(text).path(); }

  std::string generate(const std::vector<spec::GeneratedFile>& files,
                       std::optional<TemporaryFolder>& kept) override {
    if (!kept) kept.emplace();
    for (const auto& [name, size] : files) {
      if (exists(kept->path() / name) && file_size(kept->path() / name) == size) continue;
      kept->write(name, "abcdefghijklmnopqrstuvwxyz", size);
    }
    return kept->path();
  }

  void start(const process::Launch& launch, const std::optional<std::string>& prefix,
             std::chrono::seconds grace) override {
    output_.emplace(child_.emplace(launch), log_, prefix);
    grace_ = grace;
  }

  ProcessOutput& output() override { return *output_; }
  void signal(Signal which) override { child_->signal(which == Signal::kill ? SIGKILL : SIGUSR1); }
  void set_paused(bool paused) override { child_->set_paused(paused); }
  double compiling_seconds() override { return process::compiling_seconds(child_->keeper()); }
  bool is_lost() override { return false; }

  std::optional<std::string> ending(process::Duration patience) override {
    const std::optional<process::Exit> exit = child_->wait(patience);
    if (!exit || (exit->succeeded() && !child_->wait_for_tree(patience))) return std::nullopt;
    return exit->describe();
  }

  void open_window(process::Meter::Switches switches) override {
    meter_.emplace(child_->keeper(), switches);
  }
  std::optional<process::Usage> close_window() override { return meter_->finish(); }

 private:
  std::string address_;
  Log log_;
  std::optional<net::MemoryFile> unnamed_;
  std::chrono::seconds grace_{};
  std::optional<process::Child> child_;
  std::optional<ProcessOutput> output_;
  std::optional<process::Meter> meter_;
};

std::size_t cpus_of_host(const spec::Scenario& scenario, const spec::Hosts& hosts,
                         const spec::Host& host, bool needs_server) {
  if (!process::find_program("ssh")) {
    throw spec::UsageError(scenario.name + " needs ssh, which is not on PATH");
  }
  SshHost shell(hosts, host, {"/dev/null", "", scenario.redactor});
  if (needs_server && !shell.can_run_server()) {
    throw spec::UsageError(scenario.redactor.prose(fmt::format(
        "{} cannot run {}: build Tandem there, and name that folder in hosts.programs{}",
        shell.remote()->name, shell.server_program().string(), shell.output().tail())));
  }
  return shell.remote()->cpus;
}

}  // namespace

std::unique_ptr<Host> open_host(const spec::Hosts& hosts, const spec::Host& host, const Log& log) {
  if (host.ssh.empty()) return std::make_unique<LocalHost>(host, log);
  return std::make_unique<SshHost>(hosts, host, log);
}

std::filesystem::path server_program() { return process::sibling_program("tandem-server"); }

bool is_listened_on(const std::string& host, std::uint16_t port) {
  try {
    net::connect_to(net::resolve(host, port), std::chrono::seconds(1));
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void reach_hosts(std::span<spec::Scenario> scenarios) {
  std::map<std::tuple<std::string, std::string, std::string, bool>, std::size_t> known;
  for (spec::Scenario& scenario : scenarios) {
    for (spec::Point& point : scenario.points) {
      const auto reach = [&](spec::Host& host, bool needs_server) {
        if (host.ssh.empty()) return;
        const spec::Hosts& hosts = point.hosts;
        std::size_t& cpus = known[{host.ssh, hosts.ssh_config, hosts.programs, needs_server}];
        if (cpus == 0) cpus = cpus_of_host(scenario, hosts, host, needs_server);
        host.cpus = cpus;
      };
      for (spec::Arm& arm : point.arms) reach(arm.host, arm.kind == spec::Arm::Kind::model);
      if (point.needs_upstream) reach(point.hosts.upstream, true);
    }
  }
}

}  // namespace tandem::runner
