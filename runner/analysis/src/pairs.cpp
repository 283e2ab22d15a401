#include "pairs.hpp"

#include <algorithm>
#include <cmath>

#include "thresholds.hpp"

namespace tandem::runner {

Pairs pairs_of(const Rounds& baseline, const Rounds& arm) {
  Pairs pairs;
  for (const auto& [round, first] : baseline.outcomes) {
    const auto second = arm.outcomes.find(round);
    if (second == arm.outcomes.end() || !first->counts() || !second->second->counts()) continue;
    pairs.push_back({first, second->second});
  }
  return pairs;
}

Pairs reversed(Pairs pairs) {
  for (Pair& pair : pairs) std::swap(pair.baseline, pair.arm);
  return pairs;
}

bool is_lost(const Outcome* outcome) {
  const auto& measurement = outcome->measurement;
  return !measurement || measurement->traffic.goodput_rps <= 0 || measurement->capacity_rps == 0;
}

std::vector<double> ratios_of(const Pairs& pairs, const Figure& figure) {
  std::vector<double> ratios;
  for (const auto [baseline, arm] : pairs) {
    if (is_lost(baseline) || is_lost(arm)) continue;
    const auto divisor = figure(*baseline->measurement);
    const auto dividend = figure(*arm->measurement);
    if (divisor > 0 && dividend > 0) ratios.push_back(*dividend / *divisor);
  }
  return ratios;
}

std::size_t intervals_at(const PointContext& context, std::size_t rounds, std::size_t siblings) {
  const ScenarioPlan& scenario = context.scenario;
  // 1/3 + 1/6 + 1/10 + ... = 1, from the first look at three rounds on.
  const std::size_t look =
      scenario.budget_s ? std::max<std::size_t>(rounds * (rounds - 1) / 2, 1) : 1;
  return scenario.points.size() * (scenario.arms.size() - 1) * siblings * look;
}

stats::Interval RatioTest::interval(std::size_t rounds) const {
  const stats::Interval plain = stats::geometric_interval(
      {rounds, logarithms.mean, logarithms.deviation}, intervals_at(context, rounds, siblings));
  return {plain.mean, plain.low / (1 + bias), plain.high * (1 + bias)};
}

Verdict RatioTest::verdict(std::size_t rounds) const {
  if (rounds < least_rounds) return Verdict::inconclusive;
  const stats::Interval range = interval(rounds);
  if (range.low >= 1 - context.scenario.margin && range.high <= 1 + context.scenario.margin) {
    return may_be_higher || may_be_lower ? Verdict::inconclusive : Verdict::equivalent;
  }
  const bool higher = range.low > 1;
  if (range.contains(1) || (higher ? may_be_lower : may_be_higher)) return Verdict::inconclusive;
  return higher == (better == Metric::Direction::higher) ? Verdict::better : Verdict::worse;
}

std::optional<std::size_t> RatioTest::rounds_needed() const {
  constexpr std::size_t most = 1000;
  if (logarithms.count < least_rounds) return least_rounds;
  for (std::size_t rounds = logarithms.count + 1; rounds <= most; rounds += 1 + rounds / 20) {
    if (verdict(rounds) != Verdict::inconclusive) return rounds;
  }
  return std::nullopt;
}

Excess excess_of(const PointContext& context, const Pairs& pairs, std::size_t siblings,
                 const std::function<Tally(const Outcome&)>& tally) {
  if (pairs.empty()) return {};
  std::vector<double> own;
  std::vector<double> theirs;
  std::vector<double> differences;
  double count = 0;
  for (const auto [baseline, arm] : pairs) {
    const Tally found = tally(*arm);
    count += found.count;
    own.push_back(found.share);
    differences.push_back(found.share - theirs.emplace_back(tally(*baseline).share));
  }
  Excess excess{.share = stats::summarise(own).mean,
                .baseline_share = stats::summarise(theirs).mean};
  if (count < threshold::failures || excess.share - excess.baseline_share < threshold::error_gap ||
      excess.share <= excess.baseline_share * (1 + context.scenario.margin)) {
    return excess;
  }
  // Failures come in bursts, whose scatter can hide even a gap that shows in every round.
  const bool is_clear = std::ranges::min(own) > 2 * std::ranges::max(theirs) ||
                        stats::mean_interval(stats::summarise(differences),
                                             intervals_at(context, pairs.size(), siblings))
                                .low > 0;
  excess.outcome = is_clear ? GateOutcome::failed : GateOutcome::undecided;
  return excess;
}

Tally tally_of(std::uint64_t count, std::uint64_t all) {
  const auto some = static_cast<double>(count);
  return {some, some / static_cast<double>(std::max<std::uint64_t>(all, 1))};
}

Tally failures_of(const Measurement& measurement, const Traffic& traffic) {
  // A generator that could not keep up causes timeouts and unsent requests of its own.
  return tally_of(measurement.generator.valid ? traffic.failed() : traffic.wrong_replies(),
                  traffic.scheduled);
}

Tally failures_of(const Outcome& outcome) {
  if (!outcome.measurement) return {threshold::failures, 1};
  const Measurement& m = *outcome.measurement;
  const Tally requests = failures_of(m, m.traffic);
  // A message that is lost or given up is work that failed after its request had been answered.
  const MessageCounts counts = m.messages ? m.messages->counts : MessageCounts{};
  const Tally messages = tally_of(counts.lost + counts.failed, counts.sent);
  return {requests.count + messages.count, requests.share + (1 - requests.share) * messages.share};
}

}  // namespace tandem::runner
