#include <algorithm>
#include <set>

#include "parts.hpp"
#include "thresholds.hpp"

namespace tandem::runner {
namespace {

using Kind = GateCheck::Kind;

/// The metric has to be shown good. An interval that is a bound shows only one side.
GateCheck check_metric(const Comparison& comparison, const std::optional<RatioTest>& test,
                       double margin) {
  GateCheck check{.outcome = GateOutcome::undecided};
  if (!test || comparison.verdict == Verdict::invalid || comparison.rounds < least_rounds)
    return check;
  set_ratio(check, *test);
  const bool more_is_better = test->better == Metric::Direction::higher;
  check.threshold = more_is_better ? 1 - margin : 1 + margin;
  const bool above = check.low > check.threshold && !test->may_be_lower;
  const bool below = check.high < check.threshold && !test->may_be_higher;
  if (above || below)
    check.outcome = above == more_is_better ? GateOutcome::passed : GateOutcome::failed;
  return check;
}

/// The other figures are too noisy to be shown good, so they only have to give no reason to fail.
/// One whose estimate is beyond `suspicious` keeps the gate open.
GateCheck check_time(Kind kind, const RatioTest& test, double margin, double suspicious) {
  GateCheck check{.kind = kind, .threshold = 1 + margin};
  set_ratio(check, test);
  if (check.ratio > 1 + suspicious) check.outcome = GateOutcome::undecided;
  if (check.low > check.threshold && test.logarithms.count >= least_rounds) {
    check.outcome = GateOutcome::failed;
  }
  return check;
}

GateCheck check_of(Kind kind, const Excess& excess) {
  return {.kind = kind,
          .outcome = excess.outcome,
          .share = excess.share,
          .baseline_share = excess.baseline_share};
}

std::span<const ReplyCount> replies_of(const Outcome& outcome, std::size_t route) {
  if (!outcome.measurement) return {};
  const auto& replies = outcome.measurement->routes.at(route).replies;
  return replies ? std::span(*replies) : std::span<const ReplyCount>();
}

/// A size that varies may cross into the next class, but an empty body is like no other.
bool are_alike(const ReplyCount& one, const ReplyCount& other) {
  const auto [least, most] = std::minmax(one.size_bits, other.size_bits);
  return one.status == other.status && one.type == other.type &&
         most <= (least == 0 ? 0 : least + 1);
}

/// Whether the arm gives good replies of a kind that the baseline never does, or much less or more
/// in all. Nothing where either has no such reply.
std::optional<GateCheck> check_replies(const PointContext& context, const Pairs& pairs,
                                       std::size_t route, std::size_t siblings) {
  std::vector<ReplyCount> usual;
  for (const Pair& pair : pairs) {
    for (const ReplyCount& reply : replies_of(*pair.baseline, route)) add_replies(usual, reply);
  }
  if (usual.empty()) return std::nullopt;
  std::vector<ReplyCount> unusual;
  GateCheck check =
      check_of(Kind::replies, excess_of(context, pairs, siblings, [&](const Outcome& of) {
                 std::uint64_t count = 0;
                 std::uint64_t all = 0;
                 for (const ReplyCount& reply : replies_of(of, route)) {
                   all += reply.count;
                   if (std::ranges::any_of(usual, [&](auto& one) { return are_alike(one, reply); }))
                     continue;
                   count += reply.count;
                   add_replies(unusual, reply);
                 }
                 return tally_of(count, all);
               }));
  if (check.outcome != GateOutcome::passed) {
    check.replies = {std::ranges::max(usual, {}, &ReplyCount::count),
                     std::ranges::max(unusual, {}, &ReplyCount::count)};
    return check;
  }
  const std::vector<double> sizes = ratios_of(pairs, [&](const Measurement& m) {
    double bytes = 0;
    double count = 0;
    for (const ReplyCount& reply : m.routes.at(route).replies.value_or(std::vector<ReplyCount>())) {
      bytes += static_cast<double>(reply.bytes);
      count += static_cast<double>(reply.count);
    }
    return count > 0 ? std::optional(bytes / count) : std::nullopt;
  });
  if (sizes.empty()) return check;
  set_ratio(check, RatioTest{context, stats::summarise_logarithms(sizes), {}, siblings});
  const bool is_less = check.ratio < 1;
  check.threshold = is_less ? threshold::smaller_replies : threshold::larger_replies;
  const auto is_beyond = [&](std::optional<double> ratio) {
    return ratio && (is_less ? ratio < check.threshold : ratio > check.threshold);
  };
  if (is_beyond(check.ratio)) check.outcome = GateOutcome::undecided;
  if (is_beyond(is_less ? check.high : check.low)) check.outcome = GateOutcome::failed;
  return check;
}

}  // namespace

void add_checks(Comparison& to, const PointContext& context, const Pairs& pairs,
                const std::vector<RouteTraffic>& mix, const std::optional<RatioTest>& metric) {
  const double margin = context.fail_if_worse.value_or(context.scenario.margin);
  const auto add = [&](GateCheck check, std::optional<std::string> route = {}) {
    check.arm = to.arm;
    check.route = std::move(route);
    to.checks.push_back(std::move(check));
  };
  // The metric's interval can fail the gate falsely on one side, and all the others together on
  // one.
  const std::size_t siblings = 2 + mix.size() * (mix.size() > 1 ? 4 : 2);
  const auto time_test = [&](const Figure& figure) -> std::optional<RatioTest> {
    const std::vector<double> ratios = ratios_of(pairs, figure);
    if (ratios.empty()) return std::nullopt;
    return RatioTest{context, stats::summarise_logarithms(ratios), {}, siblings};
  };

  add(check_metric(to, metric, margin));
  GateCheck errors = check_of(
      Kind::errors, excess_of(context, pairs, siblings, [](auto& of) { return failures_of(of); }));
  if (to.sides[1].lost_rounds > 0 && to.fails_more == to.arm) errors.outcome = GateOutcome::failed;
  add(errors);
  const auto tail = time_test([](const Measurement& m) {
    const bool is_known = m.generator.valid && m.traffic.p99_us;
    return is_known ? std::optional(*m.traffic.p99_us + threshold::tail_us) : std::nullopt;
  });
  if (tail) add(check_time(Kind::tail, *tail, margin, threshold::suspicious_tail * margin));

  for (std::size_t route = 0; route < mix.size(); ++route) {
    const std::string& name = mix[route].name;
    if (const auto check = check_replies(context, pairs, route, siblings)) add(*check, name);
    if (mix.size() == 1) break;
    add(check_of(Kind::errors, excess_of(context, pairs, siblings,
                                         [&](const Outcome& of) {
                                           const auto& m = of.measurement;
                                           return m ? failures_of(*m, m->routes.at(route).traffic)
                                                    : Tally();
                                         })),
        name);
    const auto time = time_test([&](const Measurement& m) { return m.routes.at(route).alone_us; });
    if (!time) continue;
    add(check_time(Kind::route, *time, margin, margin), name);
    RouteComparison& judged = to.routes.emplace_back(RouteComparison{name});
    set_ratio(judged, *time);
    judged.verdict = time->verdict(time->logarithms.count);
  }
}

Gate apply_gate(const Results& results, double margin) {
  Gate gate{margin};
  for (std::size_t scenario = 0; scenario < results.scenarios.size(); ++scenario) {
    const std::vector<PointResult>& points = results.scenarios[scenario].points;
    for (std::size_t point = 0; point < points.size(); ++point) {
      for (const Comparison& comparison : points[point].comparisons) {
        for (GateCheck check : comparison.checks) {
          std::tie(check.scenario, check.point) = std::tie(scenario, point);
          gate.outcome = std::max(gate.outcome, check.outcome);
          gate.checks.push_back(std::move(check));
        }
      }
    }
  }
  return gate;
}

}  // namespace tandem::runner
