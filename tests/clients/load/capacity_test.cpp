#include "capacity.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

/// A server that takes 1 ms and does `most` requests a second; the rest queue.
Result simulate(const spec::LoadSpec& spec, double most, double generator_most) {
  const double rate = spec.rate.value_or(most / 10);
  const double backlog_s = std::max(0.0, rate / most - 1) * 2;
  Result result;
  result.duration = 2s;
  result.requests.scheduled = result.requests.ok = static_cast<std::uint64_t>(rate * 2);
  result.goodput_rps = std::min(rate, most);
  result.ok_in_window = static_cast<std::uint64_t>(result.goodput_rps * 2);
  result.latency.record(1ms);
  result.latency.record(1ms + std::chrono::duration_cast<Duration>(backlog_s * 1s));
  result.slo = check_slo(*spec.slo, result);
  result.valid = rate <= generator_most;
  result.generator.limit = result.valid ? Limit::none : Limit::cpu;
  return result;
}

Capacity search(std::string_view objective, double most, double generator_most = 1e9,
                std::optional<double> start = {}) {
  const spec::LoadSpec spec{
      .rate = start, .slo = spec::parse_slo(objective), .find_capacity = true};
  const auto run_once = [=](const spec::LoadSpec& one) {
    return simulate(one, most, generator_most);
  };
  return *find_capacity(spec, {}, run_once).capacity;
}

TEST(Capacity, IsFoundFromBelowAndFromAbove) {
  for (const double most : {37.0, 4321.0, 250e3}) {
    for (const std::optional<double> start : {std::optional<double>(), std::optional(1e6)}) {
      const Capacity capacity = search("p99<10ms", most, 1e9, start);
      EXPECT_NEAR(capacity.rps, most, most * 0.03);
      EXPECT_FALSE(capacity.lower_bound);
      EXPECT_LE(capacity.steps.size(), 16U);
    }
  }
}

TEST(Capacity, AGrowingBacklogFailsEvenALaxObjective) {
  for (const double start : {500.0, 1100.0, 1950.0, 3000.0}) {
    EXPECT_NEAR(search("p99<5s", 1000, 1e9, start).rps, 1000, 40);
  }
}

TEST(Capacity, IsZeroWhereNoRateMeetsTheObjective) { EXPECT_EQ(search("p99<500us", 1000).rps, 0); }

TEST(Capacity, IsALowerBoundWhereTheGeneratorGivesOutFirst) {
  const Capacity capacity = search("p99<10ms", 1000, 300);
  EXPECT_NEAR(capacity.rps, 300, 10);
  EXPECT_TRUE(capacity.lower_bound);
}

}  // namespace
}  // namespace tandem::load
