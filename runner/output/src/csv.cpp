#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "tandem/runner/output.hpp"

namespace tandem::runner {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;  // With each column's heading.

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
std::string text_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool like_formula =
      first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != text.npos;
  std::string cell = (like_formula ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::string number_cell(std::optional<double> number) {
  return number ? fmt::format("{:.10g}", *number) : "";
}

void add_figures(Cells& cells, const ArmFigures& arm) {
  const auto add = [&](const std::string& name, const std::optional<Estimate>& estimate) {
    cells.emplace_back(name, estimate ? number_cell(estimate->mean) : "");
    cells.emplace_back(name + "_low", estimate ? number_cell(estimate->low) : "");
    cells.emplace_back(name + "_high", estimate ? number_cell(estimate->high) : "");
  };
  for (const Metric& metric : all_metrics()) add(std::string(metric.key), arm.metrics[metric.key]);
  const MessageCounts counts = arm.messages ? arm.messages->counts : MessageCounts{};
  cells.emplace_back("messages_lost", arm.messages ? fmt::to_string(counts.lost) : "");
  cells.emplace_back("messages_repeated", arm.messages ? fmt::to_string(counts.repeated) : "");
  add("recovery_s", arm.recovery ? arm.recovery->seconds : std::nullopt);
}

Cells row_of(const ScenarioResult& scenario, const PointResult& point, std::size_t index) {
  const std::string& name = scenario.arms[index].name;
  const ArmFigures& arm = point.arms.at(name);
  const Comparison comparison = index > 0 ? point.comparisons[index - 1] : Comparison{};
  Cells cells = {{"scenario", text_cell(scenario.name)},
                 {"title", text_cell(scenario.title)},
                 {"point", text_cell(point.label)},
                 {"arm", text_cell(name)},
                 {"baseline", text_cell(scenario.arms.front().name)},
                 {"metric", scenario.metric},
                 {"verdict", index > 0 ? std::string(name_of(comparison.verdict)) : ""},
                 {"ratio", number_cell(comparison.ratio)},
                 {"ratio_low", number_cell(comparison.low)},
                 {"ratio_high", number_cell(comparison.high)},
                 {"bound", comparison.bound ? std::string(name_of(*comparison.bound)) : ""},
                 {"objective_met", arm.objective_met ? fmt::to_string(*arm.objective_met) : ""},
                 {"rounds", fmt::to_string(arm.rounds)},
                 {"failed_rounds", fmt::to_string(arm.failures.size())}};
  add_figures(cells, arm);
  cells.emplace_back("limit", arm.limit ? text_cell(arm.limit->sentence) : "");
  return cells;
}

std::string line_of(const Cells& cells, std::string Cells::value_type::* part) {
  std::string line;
  for (const auto& cell : cells) line += cell.*part + ',';
  line.back() = '\n';
  return line;
}

}  // namespace

std::string to_csv(const Results& results) {
  std::string text;
  for (const ScenarioResult& scenario : results.scenarios) {
    for (const PointResult& point : scenario.points) {
      for (std::size_t arm = 0; arm < scenario.arms.size(); ++arm) {
        const Cells cells = row_of(scenario, point, arm);
        if (text.empty()) text = line_of(cells, &Cells::value_type::first);
        text += line_of(cells, &Cells::value_type::second);
      }
    }
  }
  return text;
}

}  // namespace tandem::runner
