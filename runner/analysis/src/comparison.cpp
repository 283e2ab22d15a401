#include <algorithm>
#include <cmath>

#include "parts.hpp"
#include "tandem/stats/interval.hpp"
#include "thresholds.hpp"

namespace tandem::runner {
namespace {

constexpr std::size_t most_rounds_suggested = 1000;

/// One arm in the rounds that count for both arms.
struct PairedRounds {
  std::vector<const Outcome*> outcomes;
  std::vector<double> failure_shares;  ///< A failed trial fails all its requests.
  double failures = 0;

  void add(const Outcome& outcome) {
    outcomes.push_back(&outcome);
    if (!outcome.measurement) {
      failures += threshold::failures;
      return failure_shares.push_back(1);
    }
    const Measurement& m = *outcome.measurement;
    const auto share = [this](std::uint64_t failed, std::uint64_t all) {
      failures += static_cast<double>(failed);
      return static_cast<double>(failed) / static_cast<double>(std::max<std::uint64_t>(all, 1));
    };
    // A generator that could not keep up causes timeouts and unsent requests of its own.
    const double of_requests = share(
        m.generator.valid ? m.traffic.failed() : m.traffic.wrong_replies(), m.traffic.scheduled);
    // A message that is lost or given up is work that failed after its request had been answered.
    const MessageCounts messages = m.messages ? m.messages->counts : MessageCounts{};
    const double of_messages = share(messages.lost + messages.failed, messages.sent);
    failure_shares.push_back(of_requests + (1 - of_requests) * of_messages);
  }

  double failure_share() const {
    return failure_shares.empty() ? 0 : stats::summarise(failure_shares).mean;
  }
};

bool is_lost(const Outcome* outcome) {
  const auto& measurement = outcome->measurement;
  return !measurement || measurement->traffic.goodput_rps <= 0 || measurement->capacity_rps == 0;
}

bool fails_clearly_more(const PairedRounds& one, const PairedRounds& other, double margin) {
  const double rate = one.failure_share();
  if (one.failures < threshold::failures || rate - other.failure_share() < threshold::error_gap ||
      rate <= other.failure_share() * (1 + margin)) {
    return false;
  }
  std::vector<double> excess(one.outcomes.size());
  std::ranges::transform(one.failure_shares, other.failure_shares, excess.begin(), std::minus());
  // Failures come in bursts, whose scatter can hide even a gap that shows in every round.
  return std::ranges::min(one.failure_shares) > 2 * std::ranges::max(other.failure_shares) ||
         stats::mean_interval(stats::summarise(excess)).low > 0;
}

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

/// Gives the verdict that some number of rounds would, with the mean and the scatter of those run.
struct RatioTest {
  stats::Interval interval(std::size_t rounds) const {
    const std::size_t comparisons =
        context.scenario.points.size() * (context.scenario.arms.size() - 1);
    return stats::geometric_interval({rounds, logarithms.mean, logarithms.deviation}, comparisons);
  }

  Verdict verdict(std::size_t rounds) const {
    if (rounds < least_rounds) return Verdict::inconclusive;
    const stats::Interval range = interval(rounds);
    if (range.low >= 1 - context.scenario.margin && range.high <= 1 + context.scenario.margin) {
      return may_be_higher || may_be_lower ? Verdict::inconclusive : Verdict::equivalent;
    }
    const bool higher = range.low > 1;
    if (range.contains(1) || (higher ? may_be_lower : may_be_higher)) return Verdict::inconclusive;
    return higher == more_is_better() ? Verdict::better : Verdict::worse;
  }

  std::optional<std::size_t> rounds_needed() const {
    if (logarithms.count < least_rounds) return least_rounds;
    for (std::size_t rounds = logarithms.count + 1; rounds <= most_rounds_suggested; ++rounds) {
      if (verdict(rounds) != Verdict::inconclusive) return rounds;
    }
    return std::nullopt;
  }

  void allow_for(const Side& side, bool is_baseline) {
    if (side.held_back) (more_is_better() != is_baseline ? may_be_higher : may_be_lower) = true;
    if (side.at_timeout) (is_baseline ? may_be_lower : may_be_higher) = true;
  }

  bool more_is_better() const { return context.metric.better == Metric::Direction::higher; }

  const PointContext& context;
  stats::Summary logarithms;
  bool may_be_higher = false;  ///< The true ratio, than the measured one.
  bool may_be_lower = false;
};

/// Sets the ratio, and the verdict that it gives where nothing outweighs it.
void judge_ratio(const PointContext& context, const std::vector<double>& ratios, Comparison& to) {
  RatioTest test{context, stats::summarise_logarithms(ratios)};
  test.allow_for(to.sides[0], true);
  test.allow_for(to.sides[1], false);
  const stats::Interval interval = test.interval(ratios.size());
  to.ratio = interval.mean;
  if (std::isfinite(interval.high))
    std::tie(to.low, to.high) = std::pair(interval.low, interval.high);
  if (test.may_be_higher != test.may_be_lower) {
    to.bound = test.may_be_higher ? Bound::lower : Bound::upper;
  }
  if (to.basis != Basis::ratio) return;
  to.verdict = test.verdict(ratios.size());
  if (to.verdict == Verdict::inconclusive) to.rounds_needed = test.rounds_needed();
}

Basis basis_of(const Comparison& comparison, const PointResult& point) {
  if (point.arms.at(comparison.baseline).skipped || point.arms.at(comparison.arm).skipped) {
    return Basis::skipped;
  }
  if (comparison.rounds_without_ratio > 0) return Basis::lost_rounds;
  if (comparison.fails_more) return Basis::errors;
  if (comparison.rounds == 0) return Basis::unmeasured;
  return std::ranges::all_of(comparison.sides, &Side::held_back) ? Basis::held_back : Basis::ratio;
}

void judge_without_ratio(Comparison& to) {
  const Side& baseline = to.sides[0];
  const Side& arm = to.sides[1];
  switch (to.basis) {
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
    case Basis::held_back:
      to.verdict = Verdict::invalid;
      return;
    case Basis::ratio:
    case Basis::skipped:
      return;
  }
}

}  // namespace

Comparison compare(const PointContext& context, const PointResult& point, const Rounds& baseline,
                   const Rounds& arm) {
  Comparison result{baseline.arm, arm.arm, context.scenario.metric};
  PairedRounds below;
  PairedRounds above;
  std::vector<double> ratios;
  for (const auto& [round, first] : baseline.outcomes) {
    const auto second = arm.outcomes.find(round);
    if (second == arm.outcomes.end() || !first->counts() || !second->second->counts()) continue;
    below.add(*first);
    above.add(*second->second);
    if (is_lost(first) || is_lost(second->second)) {
      ++result.rounds_without_ratio;
      continue;
    }
    const auto divisor = context.metric(*first->measurement);
    const auto dividend = context.metric(*second->second->measurement);
    if (divisor > 0 && dividend > 0) ratios.push_back(*dividend / *divisor);
  }
  result.rounds = ratios.size();
  result.rounds_paired = below.outcomes.size();

  const auto add_side = [&](const Rounds& rounds, const PairedRounds& own,
                            const PairedRounds& other) {
    result.sides.push_back({rounds.arm,
                            is_held_back(context.metric, rounds, point.arms.at(rounds.arm).limit),
                            is_at_timeout(context, rounds), own.failure_share(),
                            static_cast<std::size_t>(std::ranges::count_if(own.outcomes, is_lost)),
                            rounds.reason_for(Status::failed), rounds.reason_for(Status::spoiled)});
    if (fails_clearly_more(own, other, context.scenario.margin)) result.fails_more = rounds.arm;
  };
  add_side(baseline, below, above);
  add_side(arm, above, below);

  result.basis = basis_of(result, point);
  if (result.rounds_without_ratio == 0 && !ratios.empty()) judge_ratio(context, ratios, result);
  judge_without_ratio(result);
  return result;
}

}  // namespace tandem::runner
