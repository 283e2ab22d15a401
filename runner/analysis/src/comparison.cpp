#include <algorithm>
#include <cmath>

#include "parts.hpp"
#include "thresholds.hpp"

namespace tandem::runner {
namespace {

/// Something other than the server set the figure, so the arm may truly be better.
bool is_held_back(const Metric& metric, const Rounds& rounds, const std::optional<Limit>& limit) {
  const auto spoiled = [](const Measurement& m) { return !m.generator.valid; };
  if (rounds.mostly(spoiled) || rounds.mostly(&Measurement::capacity_is_lower_bound)) return true;
  return metric.role == Metric::Role::speed && limit &&
         (limit->kind == LimitKind::generator || limit->kind == LimitKind::backend ||
          limit->kind == LimitKind::machine);
}

/// The latency would have been higher with a longer timeout.
bool is_at_timeout(const PointContext& context, const Rounds& rounds) {
  const Metric& metric = context.metric;
  const auto reached = [&](double us) { return us >= 0.999e6 * context.point.load.timeout_s; };
  return metric.of_traffic != nullptr && metric.unit == Metric::Unit::microseconds &&
         std::ranges::any_of(rounds.values(metric), reached);
}

RatioTest test_of_metric(const PointContext& context, const Pairs& pairs,
                         const std::vector<double>& ratios, const Comparison& comparison) {
  const Metric& metric = context.metric;
  RatioTest test{context, stats::summarise_logarithms(ratios), metric.better};
  for (const Side& side : comparison.sides) {
    const bool is_arm = side.arm == comparison.arm;
    const bool higher = (metric.better == Metric::Direction::higher) == is_arm;
    if (side.held_back) (higher ? test.may_be_higher : test.may_be_lower) = true;
    if (side.at_timeout) (is_arm ? test.may_be_higher : test.may_be_lower) = true;
  }
  // Waves upset whatever is counted over the window, and no latency.
  const bool is_counted = metric.key == "goodput_rps" || metric.key == "cpu_us_per_request";
  const auto error = [](const Outcome* of) {
    return of->measurement ? of->measurement->wave_error.value_or(0) : 0;
  };
  for (const auto [baseline, arm] : is_counted ? pairs : Pairs()) {
    test.bias = std::max(test.bias, error(baseline) + error(arm));
  }
  return test;
}

/// Of both arms, nearly every request.
std::optional<std::string> route_that_fails(const Pairs& pairs,
                                            const std::vector<RouteTraffic>& mix) {
  for (std::size_t route = 0; mix.size() > 1 && route < mix.size(); ++route) {
    const auto fails = [&](Outcome const* Pair::* side) {
      std::uint64_t failed = 0;
      std::uint64_t scheduled = 0;
      for (const Pair& pair : pairs) {
        if (!(pair.*side)->measurement) continue;
        const Traffic& traffic = (pair.*side)->measurement->routes.at(route).traffic;
        failed += traffic.failed();
        scheduled += traffic.scheduled;
      }
      const Tally tally = tally_of(failed, scheduled);
      return tally.count >= threshold::failures && tally.share >= threshold::failing_route;
    };
    if (mix[route].background != true && fails(&Pair::baseline) && fails(&Pair::arm)) {
      return mix[route].name;
    }
  }
  return std::nullopt;
}

Basis basis_of(const Comparison& comparison, const PointResult& point, Verdict by_ratio) {
  if (point.arms.at(comparison.baseline).skipped || point.arms.at(comparison.arm).skipped) {
    return Basis::skipped;
  }
  if (comparison.rounds_without_ratio > 0) return Basis::lost_rounds;
  if (comparison.failing_route) return Basis::failing_route;
  // Goodput already leaves the baseline's failures out, so they cannot make up for less of it.
  const bool is_outweighed = comparison.fails_more == comparison.baseline &&
                             comparison.metric == "goodput" && by_ratio == Verdict::worse;
  if (comparison.fails_more && !is_outweighed) return Basis::errors;
  if (comparison.rounds == 0) return Basis::unmeasured;
  return std::ranges::all_of(comparison.sides, &Side::held_back) ? Basis::held_back : Basis::ratio;
}

void give_verdict(Comparison& to, const std::optional<RatioTest>& test) {
  const Side& baseline = to.sides[0];
  const Side& arm = to.sides[1];
  switch (to.basis) {
    case Basis::ratio:
      to.verdict = test->verdict(to.rounds);
      if (to.verdict == Verdict::inconclusive) to.rounds_needed = test->rounds_needed();
      return;
    case Basis::lost_rounds:
      if (!to.fails_more && baseline.lost_rounds == 0) to.fails_more = arm.arm;
      if (!to.fails_more && arm.lost_rounds == 0) to.fails_more = baseline.arm;
      if (!to.fails_more) return;
      [[fallthrough]];
    case Basis::errors:
      if (to.rounds_paired < least_rounds) {
        to.rounds_needed = least_rounds;
      } else {
        to.verdict = to.fails_more == arm.arm ? Verdict::worse : Verdict::better;
      }
      return;
    case Basis::unmeasured:
      if (to.rounds_paired == 0 && !baseline.spoiled && !arm.spoiled) return;
      [[fallthrough]];
    case Basis::failing_route:
    case Basis::held_back:
      to.verdict = Verdict::invalid;
      return;
    case Basis::skipped:
      return;
  }
}

}  // namespace

Comparison compare(const PointContext& context, const PointResult& point, const Rounds& baseline,
                   const Rounds& arm) {
  const Pairs pairs = pairs_of(baseline, arm);
  const std::vector<double> ratios = ratios_of(pairs, context.metric);
  const std::vector<RouteTraffic> mix = baseline.routes();
  Comparison result{baseline.arm, arm.arm, context.scenario.metric};
  result.rounds = ratios.size();
  result.rounds_paired = pairs.size();
  for (const Pair& pair : pairs)
    result.rounds_without_ratio += is_lost(pair.baseline) || is_lost(pair.arm);
  result.failing_route = route_that_fails(pairs, mix);

  for (const auto& [rounds, own] : {std::pair(&baseline, reversed(pairs)), {&arm, pairs}}) {
    const Excess failures =
        excess_of(context, own, 1, [](const Outcome& of) { return failures_of(of); });
    if (failures.outcome == GateOutcome::failed) result.fails_more = rounds->arm;
    result.sides.push_back(
        {rounds->arm, is_held_back(context.metric, *rounds, point.arms.at(rounds->arm).limit),
         is_at_timeout(context, *rounds), failures.share,
         static_cast<std::size_t>(std::ranges::count_if(own, is_lost, &Pair::arm)),
         rounds->reason_for(Status::failed), rounds->reason_for(Status::spoiled)});
  }

  std::optional<RatioTest> test;
  if (!ratios.empty()) test.emplace(test_of_metric(context, pairs, ratios, result));
  if (test && result.rounds_without_ratio == 0) {
    set_ratio(result, *test);
    if (test->may_be_higher != test->may_be_lower) {
      result.bound = test->may_be_higher ? Bound::lower : Bound::upper;
    }
  }
  result.basis =
      basis_of(result, point, test ? test->verdict(ratios.size()) : Verdict::inconclusive);
  give_verdict(result, test);
  add_checks(result, context, pairs, mix, test);
  return result;
}

}  // namespace tandem::runner
