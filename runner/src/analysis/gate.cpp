#include "gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../words.hpp"
#include "comparison.hpp"

namespace tandem::runner {
namespace {

struct Ruling {
  GateOutcome outcome;
  std::string reason;
};

Ruling rule_on(const Comparison& comparison, double margin) {
  if (comparison.fails_more == comparison.arm) {
    return {GateOutcome::failed, "it fails clearly more requests"};
  }
  if (comparison.verdict == Verdict::invalid || !comparison.low) {
    return {GateOutcome::undecided, "there is no valid interval"};
  }
  if (comparison.rounds < least_rounds) return {GateOutcome::undecided, "there are too few rounds"};
  if (comparison.fails_more == comparison.baseline) return {GateOutcome::passed, ""};

  const MetricTraits& metric = traits_of(comparison.metric);
  const double threshold = metric.more_is_better ? 1 - margin : 1 + margin;
  // An inconclusive verdict that no number of rounds would settle rests on bounds from both sides.
  const bool unbounded =
      comparison.verdict == Verdict::inconclusive && !comparison.bound && !comparison.rounds_needed;
  const bool above = *comparison.low > threshold && comparison.bound != Bound::upper;
  const bool below = *comparison.high < threshold && comparison.bound != Bound::lower;
  const std::string figures = fmt::format("its {} is {}", metric.noun, comparison.text);
  if (unbounded || (!above && !below)) {
    return {GateOutcome::undecided, fmt::format("{}, and may lie on either side of {}×", figures,
                                                words::number(threshold))};
  }
  if (above == metric.more_is_better) return {GateOutcome::passed, ""};
  return {GateOutcome::failed,
          fmt::format("{}, wholly beyond {}×", figures, words::number(threshold))};
}

}  // namespace

Gate apply_gate(const Results& results, double margin) {
  Gate gate{margin};
  for (const ScenarioResult& scenario : results.scenarios) {
    for (const PointResult& point : scenario.points) {
      for (const Comparison& comparison : point.comparisons) {
        const auto [outcome, reason] = rule_on(comparison, margin);
        if (outcome == GateOutcome::passed) continue;
        gate.outcome = std::max(gate.outcome, outcome);
        gate.sentences.push_back(
            fmt::format("{}{}{}: {} {} against {}: {}.", scenario.name,
                        point.label.empty() ? "" : ", ", point.label, comparison.arm,
                        outcome == GateOutcome::failed ? "fails the gate" : "is undecided",
                        comparison.baseline, reason));
      }
    }
  }
  if (gate.sentences.empty()) {
    gate.sentences.push_back(
        fmt::format("No arm is more than {} worse than its baseline.", words::percent(margin)));
  }
  return gate;
}

}  // namespace tandem::runner
