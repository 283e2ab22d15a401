#include <algorithm>
#include <functional>
#include <sstream>
#include <utility>

#include "sentences.hpp"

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

/// The metrics of one table.
struct Columns {
  explicit Columns(const std::function<bool(const Metric&)>& is_shown) {
    std::ranges::copy_if(all_metrics(), back_inserter(metrics), is_shown);
  }

  Row headings(Row before, const Row& after) const {
    for (const Metric& metric : metrics) {
      before.emplace_back(metric.heading.empty() ? metric.name : metric.heading);
    }
    before.insert(before.end(), after.begin(), after.end());
    return before;
  }

  /// A share of zero, such as no errors, stays blank.
  Row cells(Row before, const ByMetric<Estimate>& figures, const Row& after) const {
    for (const Metric& metric : metrics) {
      const std::optional<Estimate> estimate = figures[metric.key];
      const bool blank = !estimate || (metric.unit == Metric::Unit::share && estimate->mean == 0);
      before.push_back(blank ? "" : words::figure(metric, estimate->mean, true));
    }
    before.insert(before.end(), after.begin(), after.end());
    return before;
  }

  std::vector<Metric> metrics;
};

std::string verdict_table(const ScenarioResult& scenario) {
  const Columns columns([&](const Metric& metric) {
    return metric.name == scenario.metric ||
           (metric.table == Metric::Table::main && !metric.heading.empty());
  });
  Row lead;
  for (const Axis& axis : scenario.axes) lead.emplace_back(short_key(axis.key));
  lead.emplace_back("arm");
  const std::string ratio = fmt::format("{} ratio", metric_named(scenario.metric).label);
  std::vector<Row> rows = {columns.headings(lead, {"warm-up", "objective", "verdict", ratio})};
  for (const PointResult& point : scenario.points) {
    for (std::size_t index = 0; index < scenario.arms.size(); ++index) {
      lead.clear();
      for (const Axis& axis : scenario.axes) {
        lead.push_back(index == 0 ? to_string(point.params.at(axis.key)) : "");
      }
      const ArmFigures& arm = point.arms.at(lead.emplace_back(scenario.arms[index].name));
      Row judged = {arm.steady ? words::seconds(*arm.warmup_s) : "",
                    arm.objective_met ? (*arm.objective_met ? "met" : "missed") : "",
                    point.comparisons.empty() ? "" : "(baseline)", ""};
      if (index > 0) {
        judged[2] = name_of(point.comparisons[index - 1].verdict);
        judged[3] = point.comparisons[index - 1].text;
      }
      rows.push_back(columns.cells(lead, arm.metrics, judged));
    }
  }
  return table_of(rows);
}

std::string route_table(const ScenarioResult& scenario) {
  const Columns columns([](const Metric& metric) { return metric.of_traffic != nullptr; });
  std::vector<Row> rows = {
      columns.headings({"at", "route", "arm"}, {"alone", "verdict", "ratio alone"})};
  for (const PointResult& point : scenario.points) {
    std::size_t count = 0;
    for (const auto& [name, arm] : point.arms) count = std::max(count, arm.routes.size());
    for (std::size_t index = 0; index < count; ++index) {
      for (std::size_t arm = 0; arm < scenario.arms.size(); ++arm) {
        const std::vector<RouteFigures>& routes = point.arms.at(scenario.arms[arm].name).routes;
        if (index >= routes.size()) continue;
        const RouteFigures& route = routes[index];
        Row judged = {route.alone_us ? words::microseconds(*route.alone_us) : "", "", ""};
        for (std::size_t i = 0; arm > 0 && i < point.comparisons[arm - 1].routes.size(); ++i) {
          const RouteComparison& each = point.comparisons[arm - 1].routes[i];
          if (each.name == route.name)
            judged = {judged[0], std::string(name_of(each.verdict)), each.text};
        }
        rows.push_back(columns.cells({point.label, route.name, scenario.arms[arm].name},
                                     route.metrics, judged));
      }
    }
  }
  constexpr std::size_t most_rows = 100;
  if (rows.size() - 1 > most_rows) return "  The figures by route are in the report.\n\n";
  return rows.size() > 1 ? table_of(rows) + '\n' : "";
}

std::string message_table(const ScenarioResult& scenario) {
  const Columns columns(
      [](const Metric& metric) { return metric.table == Metric::Table::messages; });
  std::vector<Row> rows = {columns.headings({"at", "arm"}, {"messages", "lost", "repeated"})};
  for (const PointResult& point : scenario.points) {
    for (const ArmPlan& plan : scenario.arms) {
      const ArmFigures& arm = point.arms.at(plan.name);
      if (!arm.messages) continue;
      const MessageCounts& counts = arm.messages->counts;
      rows.push_back(columns.cells({point.label, plan.name}, arm.metrics,
                                   {fmt::to_string(counts.sent), fmt::to_string(counts.lost),
                                    fmt::to_string(counts.repeated)}));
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
  text += fmt::format("Gate: {}\n", name_of(results.gate->outcome));
  for (const std::string& sentence : results.gate->sentences) text += paragraph(sentence);
  return text;
}

}  // namespace tandem::runner
