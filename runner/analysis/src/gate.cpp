#include <algorithm>

#include "parts.hpp"

namespace tandem::runner {
namespace {

GateCheck check_of(const Comparison& comparison, double margin) {
  using enum GateOutcome;
  if (comparison.fails_more == comparison.arm) return {GateCheck::Kind::errors, "", failed};
  if (comparison.verdict == Verdict::invalid || !comparison.low ||
      comparison.rounds < least_rounds) {
    return {.outcome = undecided};
  }
  if (comparison.fails_more == comparison.baseline) return {.outcome = passed};

  const bool more_is_better = metric_named(comparison.metric).better == Metric::Direction::higher;
  const double threshold = more_is_better ? 1 - margin : 1 + margin;
  // An inconclusive verdict that no number of rounds would settle rests on bounds from both sides.
  const bool unbounded =
      comparison.verdict == Verdict::inconclusive && !comparison.bound && !comparison.rounds_needed;
  const bool above = *comparison.low > threshold && comparison.bound != Bound::upper;
  const bool below = *comparison.high < threshold && comparison.bound != Bound::lower;
  if (unbounded || (!above && !below)) return {.outcome = undecided, .threshold = threshold};
  return {.outcome = above == more_is_better ? passed : failed, .threshold = threshold};
}

}  // namespace

Gate apply_gate(const Results& results, double margin) {
  Gate gate{margin};
  for (std::size_t scenario = 0; scenario < results.scenarios.size(); ++scenario) {
    const std::vector<PointResult>& points = results.scenarios[scenario].points;
    for (std::size_t point = 0; point < points.size(); ++point) {
      for (const Comparison& comparison : points[point].comparisons) {
        GateCheck& check = gate.checks.emplace_back(check_of(comparison, margin));
        std::tie(check.arm, check.scenario, check.point) =
            std::tie(comparison.arm, scenario, point);
        gate.outcome = std::max(gate.outcome, check.outcome);
      }
    }
  }
  return gate;
}

}  // namespace tandem::runner
