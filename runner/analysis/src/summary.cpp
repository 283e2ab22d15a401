#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "parts.hpp"

namespace tandem::runner {
namespace {

using Topic = Highlight::Topic;

constexpr std::size_t crossovers_shown_per_arm = 2;

/// How much a comparison has to say: a winner first, then the larger difference.
std::pair<int, double> weight_of(const Comparison& comparison) {
  constexpr std::array rank_of_verdict = {3, 3, 2, 1, 0};
  const double unmeasured = comparison.rounds_without_ratio > 0 ? HUGE_VAL : -1;
  return {rank_of_verdict.at(static_cast<std::size_t>(comparison.verdict)),
          comparison.ratio ? std::abs(std::log(*comparison.ratio)) : unmeasured};
}

/// The point that says most about one arm, and where it both wins and loses, one of each.
std::vector<std::size_t> key_points(const ScenarioResult& scenario, std::size_t index) {
  std::vector<std::size_t> points(scenario.points.size());
  std::iota(points.begin(), points.end(), 0);
  const auto verdict = [&](std::size_t at) {
    return scenario.points[at].comparisons[index].verdict;
  };
  const auto weight = [&](std::size_t at) {
    return weight_of(scenario.points[at].comparisons[index]);
  };
  std::size_t first = std::ranges::max(points, {}, weight);
  if (verdict(first) == Verdict::equivalent) {
    // Among ties the largest difference is noise. The far end of the sweep is the harder test.
    first = *std::ranges::find(points.rbegin(), points.rend(), Verdict::equivalent, verdict);
  }
  const Verdict opposite = verdict(first) == Verdict::better ? Verdict::worse : Verdict::better;
  std::erase_if(points, [&](std::size_t at) { return verdict(at) != opposite; });
  if (points.empty()) return {first};
  return {first, std::ranges::max(points, {}, weight)};
}

Overall overall_of(const ScenarioResult& scenario, std::size_t index) {
  std::set<Verdict> verdicts;
  std::vector<double> ratios;
  for (const PointResult& point : scenario.points) {
    const Comparison& comparison = point.comparisons[index];
    verdicts.insert(comparison.verdict);
    if (comparison.ratio && comparison.verdict != Verdict::invalid) {
      ratios.push_back(*comparison.ratio);
    }
  }
  const std::size_t point = key_points(scenario, index).front();
  const Comparison& key = scenario.points[point].comparisons[index];
  Overall overall{key.arm, verdicts.size() > 1 ? "mixed" : std::string(name_of(key.verdict)),
                  point};
  if (ratios.size() > 1 && !key.fails_more) {
    overall.least_ratio = std::ranges::min(ratios);
    overall.most_ratio = std::ranges::max(ratios);
  }
  return overall;
}

/// Explains an arm's figures at a point, once.
void highlight_reasons(ScenarioResult& scenario, std::size_t point, const std::string& arm) {
  const ArmFigures& figures = scenario.points[point].arms.at(arm);
  for (const auto& [topic, is_there] : {std::pair(Topic::limit, figures.limit.has_value()),
                                        {Topic::messages, figures.messages.has_value()},
                                        {Topic::recovery, figures.recovery.has_value()}}) {
    const Highlight highlight{topic, point, arm};
    if (is_there && std::ranges::count(scenario.highlights, highlight) == 0) {
      scenario.highlights.push_back(highlight);
    }
  }
}

/// From the far end of the sweep, and again wherever other arms met it.
void highlight_objectives(ScenarioResult& scenario) {
  const Objective* last = nullptr;
  for (std::size_t point = scenario.points.size(); point-- > 0;) {
    const std::optional<Objective>& objective = scenario.points[point].objective;
    if (!objective || (last != nullptr && last->met_by == objective->met_by)) continue;
    last = &*objective;
    scenario.highlights.push_back({Topic::objective, point});
  }
}

void highlight_lone_arm(ScenarioResult& scenario) {
  const std::string& arm = scenario.arms.front().name;
  const std::size_t point = scenario.points.size() - 1;
  if (scenario.points[point].arms.at(arm).metrics[scenario.metric_key]) {
    scenario.highlights.push_back({Topic::figure, point, arm});
  }
  highlight_reasons(scenario, point, arm);
}

/// The first sentence has to stand alone, so the comparison with most to say leads.
void highlight_comparisons(ScenarioResult& scenario) {
  std::vector<std::pair<std::size_t, const Comparison*>> chosen;
  for (std::size_t index = 0; index + 1 < scenario.arms.size(); ++index) {
    for (const std::size_t point : key_points(scenario, index)) {
      chosen.emplace_back(point, &scenario.points[point].comparisons[index]);
    }
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [](const auto& entry) { return weight_of(*entry.second); });
  for (const auto& [point, comparison] : chosen) {
    scenario.highlights.push_back({Topic::comparison, point, comparison->arm});
    if (std::ranges::count(comparison->routes, Verdict::worse, &RouteComparison::verdict) +
            std::ranges::count(comparison->routes, Verdict::better, &RouteComparison::verdict) >
        0) {
      scenario.highlights.push_back({Topic::routes, point, comparison->arm});
    }
  }
  for (const auto& [point, comparison] : chosen) {
    highlight_reasons(scenario, point, comparison->baseline);
    highlight_reasons(scenario, point, comparison->arm);
  }
}

}  // namespace

void summarise_scenario(ScenarioResult& scenario) {
  highlight_objectives(scenario);
  if (scenario.arms.size() == 1) highlight_lone_arm(scenario);
  highlight_comparisons(scenario);
  for (std::size_t index = 0; index + 1 < scenario.arms.size(); ++index) {
    scenario.overall.push_back(overall_of(scenario, index));
    std::size_t shown = 0;
    for (const Crossover& crossover : find_crossovers(scenario, index)) {
      if (shown++ < crossovers_shown_per_arm) {
        scenario.highlights.push_back(
            {Topic::crossover, scenario.crossovers.size(), crossover.arm});
      }
      scenario.crossovers.push_back(crossover);
    }
  }
}

}  // namespace tandem::runner
