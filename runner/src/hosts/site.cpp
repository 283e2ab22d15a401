#include "site.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "../trials/server.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

constexpr std::string_view loopback_address = "127.0.0.1";

std::size_t cpus_of_host(const spec::Scenario& scenario, const spec::Hosts& hosts,
                         const spec::Host& host, bool needs_server) {
  if (!process::find_program("ssh")) {
    throw spec::UsageError(scenario.name + " needs ssh, which is not on PATH");
  }
  Remote remote(hosts, host, {"/dev/null", "", scenario.redactor});
  if (needs_server && !remote.can_run(remote.server_program())) {
    throw spec::UsageError(scenario.redactor.prose(fmt::format(
        "{} cannot run {}: build Tandem there, and name that folder in hosts.programs{}",
        remote.host().name, remote.server_program().string(), remote.output().tail())));
  }
  return remote.host().cpus;
}

}  // namespace

Site::Site(const spec::Hosts& hosts, const spec::Host& host, const Log& log)
    : remote_(host.ssh.empty() ? nullptr : std::make_unique<Remote>(hosts, host, log)),
      address_(remote_ ? remote_->address() : host.address) {
  if (address_.empty()) address_ = loopback_address;
}

std::string Site::path_of(const std::filesystem::path& file) const {
  return remote_ ? remote_->copy(file) : file.string();
}

spec::Arm Site::settled(spec::Arm arm) const {
  boost::replace_all(arm.command, "{host}", address_);
  if (arm.url.empty() && (remote_ || address_ != loopback_address)) {
    const std::uint16_t port = remote_ ? remote_->free_port() : net::free_port();
    arm.url = url_at(fmt::format("{}://:{}", arm.tls ? "https" : "http", port), address_);
  }
  return arm;
}

std::vector<std::string> Site::environment_of(const spec::Arm& arm,
                                              std::vector<std::string> environment) const {
  if (!remote_) return environment;
  for (const std::string& name : arm.variables) {
    if (const char* value = std::getenv(name.c_str())) environment.push_back(name + '=' + value);
  }
  return environment;
}

std::string url_at(const std::string& url, const std::string& address) {
  const bool is_ipv6 = address.find(':') != std::string::npos;
  return url.substr(0, url.find("//") + 2) + (is_ipv6 ? '[' + address + ']' : address) +
         url.substr(url.rfind(':'));
}

void require_means_on_host(const spec::Point& point, const spec::Arm& arm) {
  if (arm.host.ssh.empty()) return;
  if (point.database && !spec::named_database()) {
    throw TrialEnded(Status::skipped,
                     fmt::format("another host cannot reach the private PostgreSQL; set {}",
                                 spec::database_variable));
  }
  if (!arm.server.service.stages.empty()) {
    throw TrialEnded(Status::skipped, "messages cannot be counted on another host");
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
      if (point.needs_backend) reach(point.hosts.backend, true);
    }
  }
}

}  // namespace tandem::runner
