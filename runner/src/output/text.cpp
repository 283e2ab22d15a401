#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "../analysis/rounds.hpp"
#include "../analysis/summary.hpp"
#include "../words.hpp"
#include "tandem/runner/formats.hpp"

namespace tandem::runner {
namespace {

constexpr std::size_t text_width = 100;

using Row = std::vector<std::string>;

/// Leaves out the columns that have only a heading.
std::string table_of(const std::vector<Row>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto filled = [&](const Row& row) { return !row[column].empty(); };
    if (std::none_of(rows.begin() + 1, rows.end(), filled)) continue;
    std::size_t width = 0;
    for (const Row& row : rows) width = std::max(width, words::width(row[column]));
    for (std::size_t line = 0; line < rows.size(); ++line) {
      lines[line] += fmt::format("  {:{}}", rows[line][column], width);
    }
  }
  std::string table;
  for (const std::string& line : lines)
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return table;
}

std::string paragraph(const std::string& sentence) {
  std::istringstream text(sentence);
  std::string done;
  std::string line = " ";
  for (std::string word; text >> word;) {
    if (words::width(line) + 1 + words::width(word) > text_width) {
      done += std::exchange(line, "   ") + '\n';
    }
    line += ' ' + word;
  }
  return done + line + '\n';
}

std::string cell_of(const std::optional<Estimate>& estimate, std::string (*in_words)(double)) {
  return estimate ? in_words(estimate->mean) : "";
}

Row table_row(const ScenarioResult& scenario, const PointResult& point, std::size_t index) {
  const ArmFigures& arm = point.arms.at(scenario.arms[index].name);
  const bool has_errors = arm.error_rate && arm.error_rate->mean > 0;
  const bool on_p50 = scenario.metric == spec::Metric::p50;
  Row row;
  for (const Axis& axis : scenario.axes) {
    row.push_back(index == 0 ? words::value(point.params.at(axis.key)) : "");
  }
  row.insert(row.end(), {scenario.arms[index].name, cell_of(arm.capacity_rps, words::number),
                         cell_of(arm.goodput_rps, words::number),
                         on_p50 ? cell_of(arm.p50_us, words::microseconds) : "",
                         cell_of(arm.p99_us, words::microseconds),
                         has_errors ? words::percent(arm.error_rate->mean) : "",
                         cell_of(arm.cpu_us_per_request, words::microseconds),
                         cell_of(arm.peak_rss_bytes, spec::format_size),
                         arm.objective_met ? (*arm.objective_met ? "met" : "missed") : ""});
  if (index == 0) {
    row.insert(row.end(), {point.comparisons.empty() ? "" : "(baseline)", ""});
  } else {
    const Comparison& comparison = point.comparisons[index - 1];
    row.insert(row.end(), {std::string(name_of(comparison.verdict)), comparison.text});
  }
  return row;
}

std::string verdict_table(const ScenarioResult& scenario) {
  std::vector<Row> rows(1);
  for (const Axis& axis : scenario.axes) rows[0].emplace_back(words::short_key(axis.key));
  rows[0].insert(rows[0].end(), {"arm", "capacity/s", "goodput/s", "p50", "p99", "errors",
                                 "CPU/request", "memory", "objective", "verdict",
                                 fmt::format("{} ratio", traits_of(scenario.metric).noun)});
  for (const PointResult& point : scenario.points) {
    for (std::size_t arm = 0; arm < scenario.arms.size(); ++arm) {
      rows.push_back(table_row(scenario, point, arm));
    }
  }
  return table_of(rows);
}

std::string route_table(const ScenarioResult& scenario) {
  std::vector<Row> rows = {{"at", "arm", "route", "goodput/s", "p50", "p99", "errors"}};
  for (const PointResult& point : scenario.points) {
    for (const ArmPlan& arm : scenario.arms) {
      for (const RouteFigures& route : point.arms.at(arm.name).routes) {
        rows.push_back(
            {point.label, arm.name, route.name, cell_of(route.goodput_rps, words::number),
             cell_of(route.p50_us, words::microseconds), cell_of(route.p99_us, words::microseconds),
             cell_of(route.error_rate, words::percent)});
      }
    }
  }
  constexpr std::size_t most_rows = 100;
  if (rows.size() - 1 > most_rows) return "  The figures by route are in the report.\n\n";
  return rows.size() > 1 ? table_of(rows) + '\n' : "";
}

std::string message_table(const ScenarioResult& scenario) {
  std::vector<Row> rows = {{"at", "arm", "end-to-end p50", "p99", "peak backlog", "drain",
                            "messages", "lost", "repeated"}};
  for (const PointResult& point : scenario.points) {
    for (const ArmPlan& plan : scenario.arms) {
      const ArmFigures& arm = point.arms.at(plan.name);
      if (!arm.messages) continue;
      const MessageCounts& counts = arm.messages->counts;
      rows.push_back({point.label, plan.name, cell_of(arm.delivery_p50_us, words::microseconds),
                      cell_of(arm.delivery_p99_us, words::microseconds),
                      cell_of(arm.peak_backlog, words::whole), cell_of(arm.drain_s, words::seconds),
                      fmt::to_string(counts.sent), fmt::to_string(counts.lost),
                      fmt::to_string(counts.repeated)});
    }
  }
  return rows.size() > 1 ? table_of(rows) + '\n' : "";
}

std::string scenario_text(const ScenarioResult& scenario) {
  constexpr std::size_t most_warnings = 4;
  const bool titled = !scenario.title.empty() && scenario.title != scenario.name;
  std::string text =
      fmt::format("{}{}{}\n\n{}\n{}", scenario.name, titled ? ": " : "",
                  titled ? scenario.title : "", verdict_table(scenario), route_table(scenario));
  text += message_table(scenario);
  for (const std::string& sentence : scenario.summary) text += paragraph(sentence);
  std::vector<std::string> warnings = scenario.warnings;
  for (const PointResult& point : scenario.points) {
    for (const std::string& warning : point.warnings) warnings.push_back(at_point(point, warning));
  }
  for (std::size_t index = 0; index < std::min(warnings.size(), most_warnings); ++index) {
    text += paragraph("Warning: " + warnings[index]);
  }
  if (warnings.size() > most_warnings) {
    text += paragraph(fmt::format("The report has {}.",
                                  words::count(warnings.size() - most_warnings, "more warning")));
  }
  return text + '\n';
}

}  // namespace

std::string to_text(const Results& results) {
  std::string text;
  for (const ScenarioResult& scenario : results.scenarios) text += scenario_text(scenario);
  for (const std::string& note : results.notes) text += fmt::format("Note: {}\n", note);
  if (!results.gate) return text;
  constexpr std::array<std::string_view, 3> outcomes = {"passed", "undecided", "failed"};
  text += fmt::format("Gate: {}\n", outcomes.at(static_cast<std::size_t>(results.gate->outcome)));
  for (const std::string& sentence : results.gate->sentences) text += paragraph(sentence);
  return text;
}

}  // namespace tandem::runner
