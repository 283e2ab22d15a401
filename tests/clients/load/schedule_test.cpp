#include "schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

std::vector<Time> all_due(const spec::LoadSpec& spec, std::size_t shares = 1) {
  std::vector<Time> times;
  for (std::size_t share = 0; share < shares; ++share) {
    for (Schedule schedule(spec, share, shares); schedule.due() != never; schedule.advance()) {
      times.push_back(schedule.due());
    }
  }
  std::ranges::sort(times);
  return times;
}

TEST(Schedule, SharesInterleaveIntoEvenGapsFromTimeZero) {
  const auto times = all_due({.duration = 3s, .rate = 200}, 7);
  ASSERT_EQ(times.size(), 600U);
  for (int i = 0; i < 600; ++i) EXPECT_EQ(times[i], i * 5ms);
}

TEST(Schedule, RoundingAddsNoRequest) {
  EXPECT_EQ(all_due({.duration = 100ms, .rate = 30}).size(), 3U);
  EXPECT_EQ(all_due({.duration = 1s, .rate = 0.001}).size(), 1U);
}

TEST(Schedule, ACountAppliesToTheWindowAndLeavesNoGap) {
  const auto times = all_due({.warmup = 50ms, .requests = 6, .rate = 100}, 4);
  ASSERT_EQ(times.size(), 11U);
  EXPECT_EQ(times.back(), 100ms);
}

TEST(Schedule, RampsAndPauses) {
  const auto times = all_due({.stages = {{2s, 0, 100}, {1s, 0, 0}, {1s, 20, 0}}});
  ASSERT_EQ(times.size(), 110U);
  EXPECT_EQ(times[25], 1s);
  EXPECT_EQ(times[100], 3s);
}

TEST(Schedule, PoissonGapsAreExponentialAcrossShares) {
  const auto times = all_due({.duration = 20s, .rate = 1000, .arrival = spec::Arrival::poisson}, 3);
  EXPECT_NEAR(times.size(), 20'000, 600);
  EXPECT_EQ(times.front(), 0s);
  double longer = 0;
  for (std::size_t i = 1; i < times.size(); ++i) longer += times[i] - times[i - 1] > 2ms ? 1 : 0;
  EXPECT_NEAR(longer / static_cast<double>(times.size()), std::exp(-2), 0.01);
}

TEST(Schedule, SkippingAgreesWithStepping) {
  const spec::LoadSpec spec{.warmup = 300ms, .stages = {{1s, 1000, 1000}, {1s, 10, 7000}}};
  for (Time time = 0s; time < 2500ms; time += 50ms) {
    Schedule skipping(spec, 1, 3);
    Schedule stepping(spec, 1, 3);
    std::uint64_t in_window = 0;
    for (; stepping.due() < time; stepping.advance()) in_window += stepping.due() >= 300ms ? 1 : 0;
    EXPECT_EQ(skipping.skip_until(time), in_window);
    EXPECT_EQ(skipping.due(), stepping.due());
  }
}

TEST(Schedule, AHugeBacklogIsSkippedAtOnce) {
  EXPECT_EQ(Schedule({.duration = 1h, .rate = 1e8}, 0, 1).skip_until(2h), 360'000'000'000U);
  EXPECT_EQ(Schedule({.requests = 12345, .rate = 1e8}, 0, 1).skip_until(2h), 12345U);
  Schedule poisson({.duration = 1h, .rate = 1e8, .arrival = spec::Arrival::poisson}, 0, 2);
  EXPECT_NEAR(poisson.skip_until(2h), 1.8e11, 1e7);
}

}  // namespace
}  // namespace tandem::load
