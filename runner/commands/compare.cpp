#include <algorithm>

#include "commands.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/runner/session.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::commands {

int compare(Arguments arguments) {
  spec::Comparison comparison;
  runner::RunOptions options;
  spec::Command command{
      .name = "tandem compare",
      .summary =
          "Compares HTTP servers, each given as a command or a URL. The first is the baseline.",
      .options = spec::comparison_options(comparison),
      .examples =
          "tandem compare --arm blocking --arm reactive --path /delay/50 -c 400\n"
          "tandem compare --arm 'old=./old --port {port}' --arm 'new=./new --port {port}'\n"
          "tandem compare --arm a=http://127.0.0.1:8080 --arm b=http://127.0.0.1:8081 -c64"};
  std::ranges::copy(runner::run_options(options), std::back_inserter(command.options));
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  return runner::run_scenarios(
      {spec::make_scenario(comparison, backends::registered<spec::BackendRegistry>())}, "compare",
      options, backends::registered<runner::BackendRegistry>());
}

}  // namespace tandem::commands
