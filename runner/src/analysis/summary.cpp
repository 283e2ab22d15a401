#include "summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "../words.hpp"
#include "crossover.hpp"
#include "rounds.hpp"

namespace tandem::runner {
namespace {

constexpr std::size_t crossovers_told_per_arm = 2;

/// How much a comparison has to say: a winner first, then the larger difference.
std::pair<int, double> weight_of(const Comparison& comparison) {
  constexpr std::array rank_of_verdict = {3, 3, 2, 1, 0};
  const double unmeasured = comparison.rounds_without_ratio > 0 ? HUGE_VAL : -1;
  return {rank_of_verdict.at(static_cast<std::size_t>(comparison.verdict)),
          comparison.ratio ? std::abs(std::log(*comparison.ratio)) : unmeasured};
}

/// The point that says most about one arm, and where it both wins and loses, one of each.
std::vector<const PointResult*> telling_points(const ScenarioResult& scenario, std::size_t index) {
  std::vector<const PointResult*> points;
  points.reserve(scenario.points.size());
  for (const PointResult& point : scenario.points) points.push_back(&point);
  const auto verdict = [&](const PointResult* point) { return point->comparisons[index].verdict; };
  const auto weight = [&](const PointResult* point) {
    return weight_of(point->comparisons[index]);
  };
  const PointResult* first = std::ranges::max(points, {}, weight);
  if (verdict(first) == Verdict::equivalent) {
    // Among ties the largest difference is noise. The far end of the sweep is the harder test.
    first = *std::find_if(points.rbegin(), points.rend(),
                          [&](auto* point) { return verdict(point) == Verdict::equivalent; });
  }
  const Verdict opposite = verdict(first) == Verdict::better ? Verdict::worse : Verdict::better;
  std::erase_if(points, [&](const PointResult* point) { return verdict(point) != opposite; });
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
  const Comparison& telling = telling_points(scenario, index).front()->comparisons[index];
  Overall overall{telling.arm,
                  verdicts.size() > 1 ? "mixed" : std::string(name_of(telling.verdict)),
                  telling.text};
  if (ratios.size() > 1 && !telling.fails_more) {
    const auto [least, most] = std::ranges::minmax(ratios);
    overall.text = fmt::format("{}× to {}× the {}", words::number(least), words::number(most),
                               traits_of(scenario.metric).noun);
  }
  return overall;
}

class Telling {
 public:
  explicit Telling(ScenarioResult& scenario) : scenario_(scenario) {}

  void tell_point(const PointResult& point, const std::string& sentence) {
    add(&point == current_ ? sentence : at_point(point, sentence));
    current_ = &point;
  }

  void tell(const std::string& sentence) {
    add(sentence);
    current_ = nullptr;
  }

  /// Explains an arm's figures at a point, once.
  void explain(const PointResult& point, const std::string& arm) {
    const ArmFigures& figures = point.arms.at(arm);
    if (!explained_.emplace(&point, arm).second) return;
    if (figures.limit) tell_point(point, figures.limit->sentence);
    if (figures.messages) tell_point(point, figures.messages->sentence);
    if (figures.recovery) tell_point(point, figures.recovery->sentence);
  }

 private:
  void add(const std::string& sentence) { scenario_.summary.push_back(sentence); }

  ScenarioResult& scenario_;
  const PointResult* current_ = nullptr;
  std::set<std::pair<const PointResult*, std::string>> explained_;
};

void tell_lone_arm(const ScenarioResult& scenario, Telling& telling) {
  const MetricTraits& metric = traits_of(scenario.metric);
  const std::string& arm = scenario.arms.front().name;
  const PointResult& point = scenario.points.back();
  if (const auto& estimate = point.arms.at(arm).*metric.estimate) {
    telling.tell_point(point, fmt::format("{} has a {} of {}.", arm, metric.noun,
                                          metric.in_words(estimate->mean)));
  }
  telling.explain(point, arm);
}

/// From the far end of the sweep, and again wherever other arms met it.
void tell_objectives(const ScenarioResult& scenario, Telling& telling) {
  const Objective* told = nullptr;
  for (auto point = scenario.points.rbegin(); point != scenario.points.rend(); ++point) {
    if (!point->objective || (told != nullptr && told->met_by == point->objective->met_by))
      continue;
    told = &*point->objective;
    telling.tell_point(*point, told->sentence);
  }
}

/// The first sentence has to stand alone, so the comparison with most to say leads.
void tell_comparisons(const ScenarioResult& scenario, Telling& telling) {
  std::vector<std::pair<const PointResult*, const Comparison*>> chosen;
  for (std::size_t index = 0; index + 1 < scenario.arms.size(); ++index) {
    for (const PointResult* point : telling_points(scenario, index)) {
      chosen.emplace_back(point, &point->comparisons[index]);
    }
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [](const auto& entry) { return weight_of(*entry.second); });
  for (const auto& [point, comparison] : chosen) telling.tell_point(*point, comparison->sentence);
  for (const auto& [point, comparison] : chosen) {
    telling.explain(*point, comparison->baseline);
    telling.explain(*point, comparison->arm);
  }
}

}  // namespace

void summarise_scenario(ScenarioResult& scenario) {
  Telling telling(scenario);
  tell_objectives(scenario, telling);
  if (scenario.arms.size() == 1) tell_lone_arm(scenario, telling);
  tell_comparisons(scenario, telling);
  for (std::size_t index = 0; index + 1 < scenario.arms.size(); ++index) {
    scenario.overall.push_back(overall_of(scenario, index));
    std::size_t told = 0;
    for (const Crossover& crossover : find_crossovers(scenario, index)) {
      scenario.crossovers.push_back(crossover);
      if (told++ < crossovers_told_per_arm) telling.tell(crossover.sentence);
    }
  }
}

std::string at_point(const PointResult& point, const std::string& sentence) {
  return point.label.empty() ? sentence : fmt::format("At {}: {}", point.label, sentence);
}

}  // namespace tandem::runner
