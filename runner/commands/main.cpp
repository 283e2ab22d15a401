#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/process/streams.hpp"
#include "tandem/runner/backend.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::commands {
namespace {

std::vector<runner::Subcommand> all_commands() {
  std::vector<runner::Subcommand> commands = {
      {"run", "Run scenarios on several server models, and say which is better and why", run},
      {"import", "Write a scenario from a service's traces", import_traces},
      {"compare", "Do the same for any HTTP servers, given as commands or URLs", compare},
      {"load", "Load one URL, accounting for every request", load},
      {"report", "Draw the report of earlier runs, or of microbenchmarks", report},
      {"list", "Show the bundled scenarios, or check a file", list},
      {"verify", "Check a server against the built-in routes", verify},
  };
  std::ranges::copy(backends::registered<runner::BackendRegistry>().commands,
                    back_inserter(commands));
  return commands;
}

constexpr std::string_view first_steps =
    "tandem run quick\n"
    "tandem list\n"
    "tandem load http://localhost:8080/ -R 5k --slo 'p99<50ms'";

void print_usage(std::FILE* stream) {
  fmt::print(stream, "Blocking or reactive, for your service, and why?\n\n");
  fmt::print(stream, "Usage: tandem COMMAND [OPTIONS]\n       tandem --version\n\nCommands:\n");
  for (const auto& entry : all_commands())
    fmt::print(stream, "  {:10}{}\n", entry.name, entry.summary);
  fmt::print(stream, "\n`tandem COMMAND --help` describes one. Start with `tandem run quick`.\n");
}

int dispatch(Arguments arguments) {
  if (arguments.empty()) {
    print_usage(stderr);
    return spec::exit_status::cannot_start;
  }
  const std::string& name = arguments.front();
  if (name == "help" && arguments.size() > 1 && arguments[1] != "help")
    return dispatch(std::vector<std::string>{arguments[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(stdout);
    spec::print_examples(first_steps);
    return spec::exit_status::done;
  }
  if (name == "--version") {
    spec::print_version();
    return spec::exit_status::done;
  }
  const std::vector<runner::Subcommand> entries = all_commands();
  const auto entry = std::ranges::find(entries, name, &runner::Subcommand::name);
  if (entry == entries.end()) {
    throw spec::UsageError(
        fmt::format("no command is called {}; see `tandem --help`", spec::quoted_if_plain(name)));
  }
  return entry->function(arguments.subspan(1));
}

}  // namespace
}  // namespace tandem::commands

int main(int argc, char** argv) {
  tandem::process::open_standard_streams();
  try {
    return tandem::commands::dispatch(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    fmt::print(stderr, "tandem: {}\n", error.what());
    return tandem::spec::exit_status::cannot_start;
  }
}
