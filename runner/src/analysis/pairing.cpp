#include "pairing.hpp"

#include <algorithm>

#include "tandem/stats/interval.hpp"

namespace tandem::runner {
namespace {

constexpr double least_error_gap = 0.001;
constexpr double least_failures = 5;

using OutcomePair = std::pair<const Outcome*, const Outcome*>;

std::vector<OutcomePair> common_rounds(const Rounds& first, const Rounds& second) {
  std::vector<OutcomePair> pairs;
  for (const auto& [round, outcome] : first.outcomes) {
    const auto other = second.outcomes.find(round);
    if (other != second.outcomes.end() && outcome->counts() && other->second->counts()) {
      pairs.emplace_back(outcome, other->second);
    }
  }
  return pairs;
}

bool is_lost(const Outcome& outcome) {
  const auto& measurement = outcome.measurement;
  return !measurement || measurement->traffic.goodput_rps <= 0 || measurement->capacity_rps == 0;
}

/// A generator that could not keep up causes timeouts and unsent requests of its own.
double failures_of_server(const Measurement& m) {
  return static_cast<double>(m.generator.valid ? m.traffic.failed() : m.traffic.wrong_replies());
}

/// A message that is lost or given up is work that failed after its request had been answered.
double failed_messages(const Measurement& m) {
  return m.messages ? static_cast<double>(m.messages->counts.lost + m.messages->counts.failed) : 0;
}

double failure_share(const Outcome& outcome) {
  if (!outcome.measurement) return 1;
  const Measurement& m = *outcome.measurement;
  const auto share = [](double part, std::uint64_t whole) {
    return part / static_cast<double>(std::max<std::uint64_t>(whole, 1));
  };
  const double of_requests = share(failures_of_server(m), m.traffic.scheduled);
  const double of_messages = m.messages ? share(failed_messages(m), m.messages->counts.sent) : 0;
  return of_requests + (1 - of_requests) * of_messages;
}

std::optional<ErrorGap> gap_against(const Rounds& suspect, const Rounds& other, double margin) {
  std::vector<double> own;
  std::vector<double> theirs;
  std::vector<double> excess;
  double failures = 0;
  for (const auto& [mine, others] : common_rounds(suspect, other)) {
    own.push_back(failure_share(*mine));
    theirs.push_back(failure_share(*others));
    excess.push_back(own.back() - theirs.back());
    const auto& measured = mine->measurement;
    failures +=
        measured ? failures_of_server(*measured) + failed_messages(*measured) : least_failures;
  }
  if (failures < least_failures) return std::nullopt;
  const ErrorGap gap{suspect.arm, stats::summarise(own).mean, stats::summarise(theirs).mean};
  const bool large = gap.rate - gap.other >= least_error_gap && gap.rate > gap.other * (1 + margin);
  // Failures come in bursts, whose scatter can hide even a gap that shows in every round.
  const bool far_apart = std::ranges::min(own) > 2 * std::ranges::max(theirs);
  const bool clear = far_apart || stats::mean_interval(stats::summarise(excess)).low > 0;
  return large && clear ? std::optional(gap) : std::nullopt;
}

}  // namespace

Pairing pair_rounds(const Rounds& baseline, const Rounds& arm, const Figure& figure) {
  Pairing pairing;
  for (const auto& [first, second] : common_rounds(baseline, arm)) {
    ++pairing.rounds;
    pairing.lost_by_baseline += is_lost(*first) ? 1 : 0;
    pairing.lost_by_arm += is_lost(*second) ? 1 : 0;
    if (is_lost(*first) || is_lost(*second)) {
      ++pairing.lost;
      continue;
    }
    const auto below = figure(*first->measurement);
    const auto above = figure(*second->measurement);
    if (below > 0 && above > 0) pairing.ratios.push_back(*above / *below);
  }
  return pairing;
}

std::optional<ErrorGap> clear_error_gap(const Rounds& one, const Rounds& other, double margin) {
  const std::optional<ErrorGap> gap = gap_against(one, other, margin);
  return gap ? gap : gap_against(other, one, margin);
}

}  // namespace tandem::runner
