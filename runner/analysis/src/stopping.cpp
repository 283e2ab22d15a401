#include <algorithm>

#include "parts.hpp"

namespace tandem::runner {
namespace {

/// A lone arm has no verdict to settle, and a bound may be the luck of the first few rounds.
constexpr std::size_t usual_rounds = 6;

bool is_settled(const PointContext& context, const Comparison& comparison) {
  if (comparison.verdict == Verdict::inconclusive || comparison.verdict == Verdict::invalid)
    return false;
  const auto has = [&](auto test) { return std::ranges::any_of(comparison.checks, test); };
  if (context.fail_if_worse) {
    return has([](auto& check) { return check.outcome == GateOutcome::failed; }) ||
           !has([](auto& check) { return check.outcome == GateOutcome::undecided; });
  }
  // Without a gate, only a route that looks slower is waited for.
  return std::ranges::none_of(comparison.routes, [&](const RouteComparison& route) {
    return route.verdict == Verdict::inconclusive && route.ratio > 1 + context.scenario.margin;
  });
}

/// Whether more rounds like these would change nothing.
bool is_hopeless(const Comparison& comparison, std::size_t rounds) {
  if (comparison.rounds == 0 || comparison.basis == Basis::failing_route) return true;
  if (comparison.sides[1].lost_rounds > 0 || comparison.basis == Basis::skipped) return true;
  // A round that was spoiled, or that the baseline lost, is made up for.
  if (comparison.rounds < least_rounds) return false;
  const auto is_bound = [](const Side& side) { return side.held_back || side.at_timeout; };
  const bool is_stuck = comparison.verdict != Verdict::inconclusive || !comparison.rounds_needed;
  return rounds >= usual_rounds && is_stuck && std::ranges::any_of(comparison.sides, is_bound);
}

}  // namespace

std::optional<Stop> reason_to_stop(const PointContext& context, const PointResult& point,
                                   std::span<const Rounds> arms) {
  const std::size_t rounds = point.rounds;
  const auto is_whole = [&](const Rounds& arm) { return arm.outcomes.size() == rounds; };
  if (!context.scenario.budget_s || rounds == 0 || !std::ranges::all_of(arms, is_whole)) {
    return std::nullopt;
  }
  if (rounds >= (arms.size() > 1 ? least_rounds : usual_rounds)) {
    Stop stop = Stop::settled;
    const bool is_over = std::ranges::all_of(point.comparisons, [&](const Comparison& comparison) {
      if (is_settled(context, comparison)) return true;
      stop = Stop::no_prospect;
      return is_hopeless(comparison, rounds);
    });
    if (is_over) return stop;
  }
  const double after_next_s =
      point.seconds * static_cast<double>(rounds + 1) / static_cast<double>(rounds);
  return after_next_s > *context.scenario.budget_s ? std::optional(Stop::budget) : std::nullopt;
}

std::size_t rounds_expected(const ScenarioPlan& scenario, const PointResult& point) {
  if (!scenario.budget_s) return scenario.rounds;
  const std::size_t run = point.rounds;
  if (point.stopped) return run;
  std::size_t rounds =
      std::max(run + 1, point.comparisons.empty() ? usual_rounds : scenario.rounds);
  for (const Comparison& comparison : point.comparisons) {
    rounds = std::max(rounds, comparison.rounds_needed.value_or(0));
  }
  if (point.seconds <= 0) return rounds;
  const double affordable = *scenario.budget_s / point.seconds * static_cast<double>(run);
  return std::max(run + 1, std::min(rounds, static_cast<std::size_t>(affordable)));
}

}  // namespace tandem::runner
