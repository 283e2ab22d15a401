#include <fmt/format.h>

#include "commands.hpp"
#include "tandem/runner/folder.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::commands {

int report(Arguments arguments) {
  std::vector<std::string> inputs;
  std::optional<std::string> out;
  const spec::Command command{
      .name = "tandem report",
      .summary = "Draws the report of a run, of several side by side, of a load or of benchmarks.",
      .options = {{"out", "DIR", "Where the report goes (a single run's own folder)",
                   spec::set_text(out)}},
      .positionals =
          {{.name = "input",
            .value_name = "DIR|FILE.json",
            .help = "A run's folder, finished or not, or the JSON of a load or of benchmarks",
            .set = [&](std::string_view path, spec::Source) { inputs.emplace_back(path); },
            .repeatable = true}},
      .examples =
          "tandem report results/monday\n"
          "tandem report load.json\n"
          "tandem report results/monday results/tuesday --out results/both"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  if (inputs.empty())
    throw spec::UsageError("name a run's folder, or the JSON of a load or of benchmarks");

  for (const std::string& input : inputs) runner::complete_results(input);
  inputs.insert(inputs.begin(), "--");
  if (out) inputs.insert(inputs.begin(), "--out=" + *out);
  fmt::print("{}\n", runner::draw_report(inputs));
  return spec::exit_status::done;
}

}  // namespace tandem::commands
