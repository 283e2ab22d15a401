#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "commands.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/spec/catalogue.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::commands {
namespace {

using Estimate = std::optional<spec::Duration>;

std::string minutes_and_seconds(Estimate time) {
  if (!time) return "varies";
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(*time).count();
  return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
}

std::map<std::string, Estimate> print_scenarios(const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, std::string>> rows;
  std::map<std::string, Estimate> times;
  std::size_t width = std::string_view("Scenario").size();
  for (const auto& file : spec::find_scenarios(names)) {
    const spec::Scenario scenario =
        spec::read_scenario(file, backends::registered<spec::BackendRegistry>());
    rows.emplace_back(scenario.name,
                      scenario.question.empty() ? scenario.title : scenario.question);
    times[scenario.name] = spec::expected_time(scenario);
    width = std::max(width, scenario.name.size());
  }
  fmt::print("{:{}}  {:>7}  Question\n", "Scenario", width, "Time");
  for (const auto& [name, question] : rows) {
    fmt::print("{:{}}  {:>7}  {}\n", name, width, minutes_and_seconds(times[name]), question);
  }
  return times;
}

void print_suites(const std::map<std::string, Estimate>& times) {
  fmt::print("\n{:10}  {:>7}  Scenarios\n", "Suite", "Time");
  for (const spec::Suite& suite : spec::list_suites(spec::bundled_folder())) {
    Estimate total = spec::Duration::zero();
    std::string members;
    for (const std::string& name : suite.scenarios) {
      const auto time = times.find(name);
      const bool known = total && time != times.end() && time->second;
      total = known ? Estimate(*total + *time->second) : std::nullopt;
      members += (members.empty() ? "" : ", ") + name;
    }
    fmt::print("{:10}  {:>7}  {}\n", suite.name, minutes_and_seconds(total),
               suite.name == "all" ? "every one" : members);
  }
}

}  // namespace

int list(Arguments arguments) {
  std::vector<std::string> names;
  const auto add = [&names](std::string_view name, spec::Source) { names.emplace_back(name); };
  const spec::Command command{
      .name = "tandem list",
      .summary = "Shows scenarios with their questions and times. Reading a file also checks it.",
      .positionals = {{"name", "NAME|FILE", "Only these scenarios or suites", add, '\0', true}},
      .examples = "tandem list\ntandem list standard\ntandem list checkout.toml"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  if (names.empty()) {
    print_suites(print_scenarios({"all"}));
  } else {
    print_scenarios(names);
  }
  fmt::print("\nThe times are those of the load; starting and stopping servers adds a little.\n");
  return spec::exit_status::done;
}

}  // namespace tandem::commands
