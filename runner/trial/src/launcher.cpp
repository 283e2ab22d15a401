#include "launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "tandem/runner/output.hpp"

namespace tandem::runner {
namespace {

/// A user's name as one path segment. `index` keeps apart the names that had to change.
std::string file_name_for(const std::string& name, std::size_t index) {
  std::string safe = name.substr(0, 80);
  const auto unsafe = [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; };
  std::ranges::replace_if(safe, unsafe, '_');
  return safe == name ? safe : fmt::format("{}.{}", safe, index + 1);
}

}  // namespace

void Launcher::start(const Slot& slot, const ServerSetup& setup, ArmProcesses& running) {
  slot_ = slot;
  if (arm().kind == spec::Arm::Kind::url) {
    running.server.emplace(arm().url);
    return;
  }
  process::Launch launch{.arguments = setup.arguments, .cpus = plan_.machine.cpu_sets.server};
  // Another host has none of this one's variables.
  for (const std::string& name : arm().variables) {
    if (const char* value = std::getenv(name.c_str()))
      launch.environment.push_back(name + '=' + value);
  }
  std::ranges::copy(setup.environment, back_inserter(launch.environment));
  const std::string name = file_name_for(arm().name, slot_.arm);
  if (arm().kind == spec::Arm::Kind::command) return start_command(running.server, launch, name);
  if (point_.needs_upstream) {
    start_upstream(running.upstream);
    launch.arguments.insert(launch.arguments.end(), {"--backend", running.upstream->url()});
  }
  start_model(running.server, launch, name, setup.grace);
  if (setup.needs_twin) start_model(running.twin, launch, "tandem.consumer", {});
}

void Launcher::start_command(std::optional<Server>& server, process::Launch launch,
                             const std::string& log) {
  std::unique_ptr<Host> host = open_host(point_.hosts, arm().host, log_for(slot_, log));
  spec::Arm filled = arm();
  if (filled.takes_certificate()) {
    boost::replace_all(filled.command, "{cert}", host->copy(certificate(*host).certificate));
    boost::replace_all(filled.command, "{key}", host->copy(certificate(*host).key));
  }
  launch.directory = scenario_.folder;
  server.emplace(std::move(host), launch, filled);
}

void Launcher::start_model(std::optional<Server>& server, process::Launch launch,
                           const std::string& log, std::chrono::seconds grace) {
  std::unique_ptr<Host> host = open_host(point_.hosts, arm().host, log_for(slot_, log));
  const auto add = [&](const std::string& option, const std::string& value) {
    launch.arguments.insert(launch.arguments.end(), {option, value});
  };
  add("--scenario", host->pass_unnamed(arm().server_file));
  add("--seed", std::to_string(seed_of(plan_, slot_)));
  if (!point_.files.empty()) add("--files", host->generate(point_.files, files_));
  if (arm().tls) {
    add("--cert", host->copy(certificate(*host).certificate));
    add("--key", host->copy(certificate(*host).key));
  }
  const bool is_placed = !arm().host.ssh.empty() || !arm().host.address.empty();
  if (is_placed && arm().server.host == spec::ServerSpec().host) add("--host", host->address());
  server.emplace(std::move(host), launch, grace);
  if (is_placed) server->reach_at_host();
}

void Launcher::start_upstream(std::optional<Server>& upstream) {
  try {
    auto host = open_host(point_.hosts, point_.hosts.upstream, log_for(slot_, "tandem.backend"));
    const process::Launch launch{.arguments = {"--model", "reactive", "--host", host->address()},
                                 .cpus = plan_.machine.cpu_sets.backend};
    upstream.emplace(std::move(host), launch);
  } catch (const TrialEnded& ending) {
    throw TrialEnded(Status::spoiled, fmt::format("the backend {}", ending.what()));
  }
}

const tls::CertificateFiles& Launcher::certificate(const Host& host) {
  return certificates_.try_emplace(host.address(), host.address()).first->second.files;
}

Log Launcher::log_for(const Slot& slot, const std::string& name) const {
  const std::filesystem::path folder = logs_ / file_name_for(scenario_.name, slot.scenario);
  create_directories(folder);
  return {folder / (name + ".log"), describe(plan_, slot), scenario_.redactor};
}

}  // namespace tandem::runner
