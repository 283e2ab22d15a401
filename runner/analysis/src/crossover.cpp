#include <algorithm>
#include <functional>

#include "parts.hpp"

namespace tandem::runner {
namespace {

struct JudgedPoint {
  double position = 0;
  ParamValue value;
  Verdict verdict = Verdict::inconclusive;
};

bool names_a_winner(Verdict verdict) {
  return verdict == Verdict::better || verdict == Verdict::worse;
}

/// The judged points along `axis`, for each context of the other axes.
std::map<Params, std::vector<JudgedPoint>> lines_along(const ScenarioResult& scenario,
                                                       const Axis& axis, std::size_t index) {
  std::map<Params, std::vector<JudgedPoint>> lines;
  for (const PointResult& point : scenario.points) {
    const Comparison& comparison = point.comparisons[index];
    const bool judged = names_a_winner(comparison.verdict) || comparison.rounds >= least_rounds;
    if (!judged || comparison.verdict == Verdict::invalid) continue;
    Params others = point.params;
    const ParamValue value = others.extract(axis.key).mapped();
    const auto place = std::ranges::find(axis.values, value) - axis.values.begin();
    lines[others].push_back(
        {axis.numbers->at(static_cast<std::size_t>(place)), value, comparison.verdict});
  }
  return lines;
}

/// An open point between two settled ones only widens the range in which the change lies.
std::vector<JudgedPoint> without_inner_doubts(std::vector<JudgedPoint> points) {
  std::ranges::sort(points, {}, &JudgedPoint::position);
  const auto settled = [](const JudgedPoint& point) {
    return point.verdict != Verdict::inconclusive;
  };
  const auto first = std::ranges::find_if(points, settled);
  if (first == points.end()) return {};
  const auto last = std::find_if(points.rbegin(), points.rend(), settled).base();
  points.erase(std::remove_if(first, last, std::not_fn(settled)), last);
  return points;
}

}  // namespace

std::vector<Crossover> find_crossovers(const ScenarioResult& scenario, std::size_t comparison) {
  const std::string& baseline = scenario.arms.front().name;
  const std::string& arm = scenario.arms[comparison + 1].name;
  std::vector<Crossover> found;
  for (const Axis& axis : scenario.axes) {
    if (!axis.numbers) continue;
    for (const auto& [others, line] : lines_along(scenario, axis, comparison)) {
      const std::vector<JudgedPoint> points = without_inner_doubts(line);
      for (std::size_t next = 1; next < points.size(); ++next) {
        const JudgedPoint& from = points[next - 1];
        const JudgedPoint& to = points[next];
        if (from.verdict == to.verdict) continue;
        if (!names_a_winner(from.verdict) && !names_a_winner(to.verdict)) continue;
        found.push_back(
            {arm, baseline, axis.key, from.value, to.value, from.verdict, to.verdict, others});
      }
    }
  }
  return found;
}

}  // namespace tandem::runner
