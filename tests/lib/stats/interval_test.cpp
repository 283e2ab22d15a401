#include "tandem/stats/interval.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

namespace tandem::stats {
namespace {

TEST(Interval, MatchesTheTableOfT) {
  // A standard error of 1, so the interval's reach is t itself.
  EXPECT_NEAR(mean_interval({4, 10, 2}).high, 10 + 3.182, 1e-3);
  EXPECT_NEAR(mean_interval({9, 10, 3}).low, 10 - 2.306, 1e-3);
  EXPECT_NEAR(mean_interval({9, 0, 3}, 5).high, 3.355, 1e-3);
}

TEST(Interval, UsesTheSampleDeviation) {
  const Summary summary = summarise(std::array{1.0, 2.0, 3.0});
  EXPECT_DOUBLE_EQ(summary.mean, 2);
  EXPECT_DOUBLE_EQ(summary.deviation, 1);
}

TEST(Interval, OneValueBoundsNothing) {
  const Interval interval = mean_interval(summarise(std::array{5.0}));
  EXPECT_EQ(interval.mean, 5);
  EXPECT_TRUE(std::isinf(interval.low) && std::isinf(interval.high));
}

TEST(Interval, HalvingAndDoublingCancel) {
  const Interval interval = geometric_interval(summarise_logarithms(std::array{0.5, 2.0, 1.0}));
  EXPECT_NEAR(interval.mean, 1, 1e-12);
  EXPECT_NEAR(interval.low * interval.high, 1, 1e-12);
}

/// How often all of `comparisons` intervals hold their true ratio.
double joint_coverage(std::size_t comparisons) {
  constexpr int experiments = 2000;
  std::mt19937_64 random(7);
  std::lognormal_distribution<double> ratio(std::log(1.3), 0.2);
  int held = 0;
  for (int experiment = 0; experiment < experiments; ++experiment) {
    bool all = true;
    for (std::size_t comparison = 0; comparison < comparisons; ++comparison) {
      std::array<double, 6> rounds{};
      for (double& round : rounds) round = ratio(random);
      all &= geometric_interval(summarise_logarithms(rounds), comparisons).contains(1.3);
    }
    held += all ? 1 : 0;
  }
  return static_cast<double>(held) / experiments;
}

TEST(Interval, HoldsTheTruthNineteenTimesInTwenty) { EXPECT_NEAR(joint_coverage(1), 0.95, 0.015); }

TEST(Interval, WidenedIntervalsHoldTogether) { EXPECT_NEAR(joint_coverage(8), 0.95, 0.015); }

}  // namespace
}  // namespace tandem::stats
