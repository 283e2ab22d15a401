#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/runner/session.hpp"
#include "tandem/spec/catalogue.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::commands {

int run(Arguments arguments) {
  std::vector<std::string> names;
  spec::Overrides overrides;
  runner::RunOptions options;
  spec::Command command{
      .name = "tandem run",
      .summary = "Runs scenarios in interleaved rounds, prints the verdicts and writes a report.",
      .options = spec::override_options(overrides),
      .positionals = {{.name = "scenario",
                       .value_name = "NAME|FILE",
                       .help = "A file, or a bundled scenario or suite (see `tandem list`)",
                       .set = [&](std::string_view name,
                                  spec::Source) { names.emplace_back(name); },
                       .repeatable = true}},
      .examples =
          "tandem run quick\n"
          "tandem run cpu-bound --arms blocking,fibers --rounds 8\n"
          "tandem run checkout.toml --arms blocking,reactive --set load.rate=5k"};
  std::ranges::copy(runner::run_options(options), std::back_inserter(command.options));
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  if (names.empty()) {
    throw spec::UsageError("name a scenario file, or a bundled scenario or suite such as `quick`");
  }

  std::vector<spec::Scenario> scenarios;
  for (const std::filesystem::path& file : spec::find_scenarios(names)) {
    scenarios.push_back(
        spec::read_scenario(file, backends::registered<spec::BackendRegistry>(), overrides));
  }
  return runner::run_scenarios(std::move(scenarios), std::filesystem::path(names.front()).stem(),
                               options, backends::registered<runner::BackendRegistry>());
}

}  // namespace tandem::commands
