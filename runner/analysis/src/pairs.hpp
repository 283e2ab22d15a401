#pragma once

#include "rounds.hpp"
#include "tandem/stats/interval.hpp"

// Two arms, round by round. A round counts where both were measured or failed by their own fault.
namespace tandem::runner {

struct Pair {
  const Outcome* baseline;
  const Outcome* arm;
};
using Pairs = std::vector<Pair>;

Pairs pairs_of(const Rounds& baseline, const Rounds& arm);
/// With the two arms' places changed.
Pairs reversed(Pairs pairs);
/// Whether it crashed, hung or had no goodput.
bool is_lost(const Outcome* outcome);
/// Arm over baseline, where neither round is lost and both have the figure.
std::vector<double> ratios_of(const Pairs& pairs, const Figure& figure);

/// How many intervals share the 5% with one that rests on so many rounds and is one of `siblings`.
/// Under `auto` each look takes a part that shrinks so that all looks add up to one.
std::size_t intervals_at(const PointContext& context, std::size_t rounds, std::size_t siblings = 1);

/// Judges the rounds' ratios of one figure.
struct RatioTest {
  /// With the mean and the scatter of the rounds that were run, as if there were so many.
  stats::Interval interval(std::size_t rounds) const;
  Verdict verdict(std::size_t rounds) const;
  /// Absent if no number of rounds would give a verdict.
  std::optional<std::size_t> rounds_needed() const;

  const PointContext& context;
  stats::Summary logarithms;
  Metric::Direction better = Metric::Direction::lower;
  std::size_t siblings = 1;
  double bias = 0;             ///< A share by which all rounds may be wrong alike.
  bool may_be_higher = false;  ///< The true ratio, than the measured one.
  bool may_be_lower = false;
};

/// Sets `ratio`, and `low` and `high` where there is an interval.
void set_ratio(auto& to, const RatioTest& test) {
  const stats::Interval interval = test.interval(test.logarithms.count);
  to.ratio = interval.mean;
  if (test.logarithms.count < 2) return;
  to.low = interval.low;
  to.high = interval.high;
}

/// Some of a trial's requests, such as those that failed.
struct Tally {
  double count = 0;
  double share = 0;
};

struct Excess {
  /// `failed`: clearly more. `undecided`: more, but the rounds do not agree yet.
  GateOutcome outcome = GateOutcome::passed;
  double share = 0;
  double baseline_share = 0;
};

/// Whether the arm has more of what `tally` counts than the baseline has.
Excess excess_of(const PointContext& context, const Pairs& pairs, std::size_t siblings,
                 const std::function<Tally(const Outcome&)>& tally);

Tally tally_of(std::uint64_t count, std::uint64_t all);
/// Those of the server's own making. A failed trial fails all its requests.
Tally failures_of(const Outcome& outcome);
Tally failures_of(const Measurement& measurement, const Traffic& traffic);

}  // namespace tandem::runner
