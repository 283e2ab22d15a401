#include "hosts_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

/// An address is put into command lines and URLs, and a destination must not read as an option.
Option::Setter set_host_word(std::string& field, std::string_view signs, const char* example) {
  return [&field, signs, example](std::string_view given, Source) {
    const auto fit = [signs](char c) {
      return text::is_word_character(c) || signs.find(c) != std::string_view::npos;
    };
    if (given.starts_with('-') || !std::ranges::all_of(given, fit)) {
      throw UsageError(fmt::format("expected {}", example));
    }
    field = given;
  };
}

Option::Setter set_destination(Host& host) {
  return set_host_word(host.ssh, "-.:@/[]", "HOST, USER@HOST or ssh://USER@HOST:PORT");
}

Option::Setter set_address(Host& host) {
  return set_host_word(host.address, "-.:", "a host's name or an IP address");
}

/// The `${NAME}`s that the arm's process will look up for itself.
std::vector<std::string> variables_of(const Value& root, const Arm& arm) {
  std::string_view rest = arm.server_file;
  if (arm.kind == Arm::Kind::command) {
    rest = root.require("arm").require(arm.name).require("command").text;
  }
  std::vector<std::string> names;
  for (; !rest.empty(); rest.remove_prefix(rest.starts_with("$${") ? 3 : 1)) {
    if (const auto name = text::leading_variable(rest)) names.emplace_back(*name);
  }
  return names;
}

}  // namespace

Options host_options(Host& host) {
  return {{"ssh", "HOST", "Start the servers on this host, through ssh", set_destination(host)},
          {"address", "ADDRESS", "Where the servers listen (what ssh reached, or 127.0.0.1)",
           set_address(host)}};
}

Options ssh_options(Hosts& hosts) {
  return {{"ssh-config", "FILE", "For ssh, instead of ~/.ssh/config", set_text(hosts.ssh_config)},
          {"programs", "PATH", "The folder of tandem-server on other hosts (the same as here)",
           set_text(hosts.programs)},
          {"folder", "PATH", "Where commands run on other hosts (the home folder)",
           set_text(hosts.folder)}};
}

void read_hosts(Reader& reader, const Value& root, Point& point) {
  Host server;
  Host local;
  Host& upstream = point.hosts.upstream;
  Options options = ssh_options(point.hosts);
  options.insert(options.end(), {{"server", "HOST", "", set_destination(server)},
                                 {"server-address", "ADDRESS", "", set_address(server)},
                                 {"backend", "HOST", "", set_destination(upstream)},
                                 {"backend-address", "ADDRESS", "", set_address(upstream)},
                                 {"local-address", "ADDRESS", "", set_address(local)}});
  if (const Value* table = root.find("hosts")) reader.apply(*table, options);
  if (upstream.ssh.empty() && upstream.address.empty()) upstream = local;

  for (Arm& arm : point.arms) {
    Host& host = arm.host;
    if (arm.kind == Arm::Kind::url) {
      host = {};
      continue;
    }
    if (host.ssh.empty() && host.address.empty()) host = server;
    if (host.ssh.empty()) host.ssh = server.ssh;
    if (host.ssh.empty() && host.address.empty()) host = local;
    if (host.ssh.empty()) continue;
    arm.variables = variables_of(root, arm);
    if (point.database) arm.variables.emplace_back(database_variable);
    if (point.needs_upstream && arm.kind == Arm::Kind::model && upstream.ssh.empty() &&
        upstream.address.empty()) {
      throw Mistake({}, fmt::format("{} runs on another host, which cannot reach a backend on this "
                                    "one's loopback: set hosts.backend or hosts.local_address",
                                    arm.name));
    }
  }
}

}  // namespace tandem::spec::document
