#include <cmath>
#include <random>

#include "synthetic.hpp"

namespace tandem::runner {
namespace {

/// `new` has these ratios to `old`, whose own rate drifts from round to round.
Results with_ratios(const std::vector<double>& ratios, std::optional<double> gate = {}) {
  Plan plan = two_arms("goodput", ratios.size());
  plan.fail_if_worse = gate;
  return results_of(plan, [&](const Slot& slot) {
    const double drifted = 1000 * static_cast<double>(slot.round);
    return measured(serving(drifted * (slot.arm == new_arm ? ratios[slot.round - 1] : 1)));
  });
}

Measurement failing(double rate, const std::string& outcome, double share) {
  Measurement measurement = serving(rate);
  measurement.traffic.failures[outcome] = static_cast<std::uint64_t>(2 * rate * share);
  return measurement;
}

Measurement generator_bound(double rate) {
  Measurement measurement = serving(rate);
  measurement.generator.limit = GeneratorLimit::cpu;
  return measurement;
}

Measurement with_p99(double p99_us) {
  Measurement measurement = serving(1000);
  measurement.traffic.p99_us = p99_us;
  return measurement;
}

Plan gated(const std::string& metric = "goodput", std::size_t rounds = 6) {
  Plan plan = two_arms(metric, rounds);
  plan.fail_if_worse = 0.1;
  return plan;
}

TEST(Verdict, IsTheGeometricMeanOfTheRoundsRatios) {
  const Comparison comparison = comparison_of(with_ratios({2, 4, 8}));
  EXPECT_NEAR(*comparison.ratio, 4, 1e-9);
  EXPECT_NEAR(*comparison.high, 4 * std::pow(2, 4.3027 / std::sqrt(3)), 0.01);
  EXPECT_EQ(comparison.verdict, Verdict::inconclusive);
}

TEST(Verdict, FollowsTheIntervalAndTheMargin) {
  EXPECT_EQ(comparison_of(with_ratios({1.3, 1.31, 1.29})).verdict, Verdict::better);
  EXPECT_EQ(comparison_of(with_ratios({0.7, 0.71, 0.69})).verdict, Verdict::worse);
  EXPECT_EQ(comparison_of(with_ratios({1.05, 1.051, 1.049})).verdict, Verdict::equivalent);
  EXPECT_EQ(comparison_of(with_ratios({1.09, 1.11, 1.07})).verdict, Verdict::better);
}

TEST(Verdict, LosingMessagesIsWorseThanBeingSlow) {
  Measurement lossy = serving(2000);
  lossy.messages = MessageFigures{.counts = {.sent = 4000, .lost = 20}};
  EXPECT_EQ(comparison_of(results_of(two_arms(), serving(1000), lossy)).verdict, Verdict::worse);
}

TEST(Verdict, LessLatencyIsBetter) {
  const auto results = results_of(two_arms("p99"), with_p99(9000), with_p99(3000));
  EXPECT_EQ(comparison_of(results).sentence,
            "new is better than old: it has 0.333× the p99 latency (0.333 to 0.333), 3.00 ms "
            "against 9.00 ms.");
}

TEST(Verdict, AnOpenOneSaysWhatWouldSettleIt) {
  const Comparison comparison = comparison_of(with_ratios({0.9, 1.0, 1.1}));
  EXPECT_EQ(comparison.rounds_needed, 7);
  EXPECT_THAT(comparison.sentence, HasSubstr("differs by at most 28%. About 7 rounds"));
}

TEST(Verdict, TwoRoundsNameNoWinner) {
  EXPECT_EQ(comparison_of(with_ratios({5, 5.01})).verdict, Verdict::inconclusive);
  EXPECT_EQ(comparison_of(with_ratios({5})).low, std::nullopt);
}

TEST(Verdict, MoreComparisonsWidenEachInterval) {
  const auto high_with = [](std::size_t points) {
    Plan plan = two_arms();
    plan.scenarios[0].points.resize(points, plan.scenarios[0].points[0]);
    return comparison_of(results_of(plan,
                                    [](const Slot& slot) {
                                      return measured(serving(
                                          static_cast<double>(1000 + 10 * slot.arm * slot.round)));
                                    }))
        .high;
  };
  EXPECT_GT(high_with(5), high_with(1));
}

/// Of 400 comparisons at default settings, with 5% of noise in each trial.
int count_verdicts(double true_ratio, std::initializer_list<Verdict> counted) {
  std::mt19937_64 random(11);
  std::lognormal_distribution<double> noise(0, 0.05);
  int count = 0;
  for (int repeat = 0; repeat < 400; ++repeat) {
    const Results results = results_of(two_arms(), [&](const Slot& slot) {
      return measured(serving(1000 * noise(random) * (slot.arm == new_arm ? true_ratio : 1)));
    });
    count += static_cast<int>(std::ranges::count(counted, comparison_of(results).verdict));
  }
  return count;
}

TEST(Verdict, NoiseAloneSeldomNamesAWinner) {
  EXPECT_LE(count_verdicts(1, {Verdict::better, Verdict::worse}), 20);
}

TEST(Verdict, AQuarterMoreCostIsFound) { EXPECT_GE(count_verdicts(0.8, {Verdict::worse}), 396); }

TEST(Verdict, AGeneratorThatLimitsBothMakesItInvalid) {
  const Results results = results_of(two_arms(), generator_bound(1000), generator_bound(1010));
  EXPECT_EQ(comparison_of(results).verdict, Verdict::invalid);
  EXPECT_THAT(reason_to_fail(results).value(), HasSubstr("invalid"));
}

TEST(Verdict, AGeneratorThatLimitsOneGivesABound) {
  const auto faster = comparison_of(results_of(two_arms(), serving(1000), generator_bound(3000)));
  EXPECT_EQ(faster.verdict, Verdict::better);
  EXPECT_EQ(faster.bound, Bound::lower);
  EXPECT_THAT(faster.text, HasSubstr("at least 3.00×"));
  for (const double rate : {500, 1000}) {
    const auto results = results_of(two_arms(), serving(1000), generator_bound(rate));
    EXPECT_EQ(comparison_of(results).verdict, Verdict::inconclusive);
  }
}

TEST(Verdict, APercentileAtTheTimeoutIsOnlyABound) {
  const Plan plan = two_arms("p99");
  EXPECT_EQ(comparison_of(results_of(plan, with_p99(1e7), with_p99(1e7))).verdict,
            Verdict::inconclusive);
  const Comparison one = comparison_of(results_of(plan, with_p99(1e6), with_p99(1e7)));
  EXPECT_EQ(one.verdict, Verdict::worse);
  EXPECT_EQ(one.bound, Bound::lower);
}

TEST(Verdict, FailingMoreOutweighsTheMetric) {
  const Results results = results_of(gated(), serving(1000), failing(5000, "bad_status", 0.02));
  EXPECT_EQ(comparison_of(results).verdict, Verdict::worse);
  EXPECT_EQ(comparison_of(results).fails_more, "new");
  EXPECT_EQ(results.gate->outcome, GateOutcome::failed);
}

TEST(Verdict, AStrayFailureOrALikeShareDoesNot) {
  const Plan plan = two_arms();
  EXPECT_FALSE(
      comparison_of(results_of(plan, serving(1e4), failing(1e4, "io_error", 1e-4))).fails_more);
  EXPECT_FALSE(
      comparison_of(results_of(plan, failing(1e3, "timeout", 0.5), failing(1e3, "timeout", 0.52)))
          .fails_more);
}

TEST(Verdict, TheGeneratorsOwnFailuresAreNotTheServers) {
  Measurement swamped = failing(1000, "unsent", 0.5);
  swamped.generator.valid = false;
  EXPECT_FALSE(comparison_of(results_of(two_arms(), serving(1000), swamped)).fails_more);
}

TEST(Verdict, OneCrashLeavesNoRatio) {
  const Results results = results_of(gated(), [](const Slot& slot) {
    const bool crashes = slot.arm == new_arm && slot.round == 2;
    return crashes ? Outcome{Status::failed, "crashed\nlog"} : measured(serving(1000));
  });
  const Comparison comparison = comparison_of(results);
  EXPECT_EQ(comparison.ratio, std::nullopt);
  EXPECT_EQ(comparison.rounds_without_ratio, 1);
  EXPECT_EQ(comparison.sentence, "new is worse than old: new failed in 1 of 6 rounds (crashed).");
  EXPECT_EQ(point_of(results).arms.at("new").failures.at(0).round, 2);
  EXPECT_EQ(results.gate->outcome, GateOutcome::failed);
}

TEST(Verdict, NoGoodputOnEitherSideNamesNoWinner) {
  const Results results = results_of(two_arms(), serving(0), serving(0));
  EXPECT_EQ(comparison_of(results).verdict, Verdict::inconclusive);
  EXPECT_THAT(reason_to_fail(results).value(), HasSubstr("no request succeeded"));
}

TEST(Verdict, ASkippedArmFailsNothing) {
  const Results results = results_of(two_arms(), [](const Slot& slot) {
    return slot.arm == new_arm ? Outcome{Status::skipped, "no io_uring"} : measured(serving(1000));
  });
  EXPECT_EQ(comparison_of(results).sentence, "new was skipped: no io_uring");
  EXPECT_EQ(results.trials.skipped, 6);
  EXPECT_EQ(reason_to_fail(results), std::nullopt);
}

TEST(Verdict, CpuCannotBeComparedForAUrl) {
  Measurement remote = serving(1000);
  remote.server.reset();
  const Results results = results_of(two_arms("cpu"), serving(1000), remote);
  EXPECT_EQ(comparison_of(results).verdict, Verdict::invalid);
  EXPECT_FALSE(point_of(results).arms.at("new").metrics["cpu_us_per_request"]);
}

TEST(Objective, ComesFirstAndMayBeMetByNeither) {
  Plan plan = two_arms();
  load_of(plan).objective = "p99<5ms";
  const Results results = results_of(plan, [](const Slot& slot) {
    Measurement measurement = serving(1000);
    measurement.objective_met = slot.arm == new_arm && slot.round > 1;
    return measured(measurement);
  });
  EXPECT_EQ(
      results.scenarios[0].summary.at(0),
      "The objective p99<5ms is met by neither arm; old and new (in 1 of 6 rounds) missed it.");
  EXPECT_THAT(reason_to_fail(results).value(), HasSubstr("missed the objective"));
}

TEST(Gate, NeedsTheWholeIntervalOnOneSide) {
  EXPECT_EQ(with_ratios({0.8, 0.81, 0.79}, 0.1).gate->outcome, GateOutcome::failed);
  EXPECT_EQ(with_ratios({0.95, 0.951, 0.949}, 0.1).gate->outcome, GateOutcome::passed);
  const Results straddling = with_ratios({0.87, 0.89, 0.91}, 0.1);
  EXPECT_EQ(straddling.gate->outcome, GateOutcome::undecided);
  EXPECT_EQ(reason_to_fail(straddling), std::nullopt);
}

TEST(Gate, KnowsWhichWayLatencyGoes) {
  const Plan plan = gated("p99");
  EXPECT_EQ(results_of(plan, with_p99(1000), with_p99(1200)).gate->outcome, GateOutcome::failed);
  EXPECT_EQ(results_of(plan, with_p99(1200), with_p99(1000)).gate->outcome, GateOutcome::passed);
  EXPECT_EQ(results_of(plan, with_p99(1e7), with_p99(1e7)).gate->outcome, GateOutcome::undecided);
}

TEST(Gate, FailsFastErrorsEvenInOneRound) {
  const Results results =
      results_of(gated("p50", 1), serving(1000), failing(9000, "bad_status", 0.9));
  EXPECT_EQ(reason_to_fail(results), "the gate failed");
}

}  // namespace
}  // namespace tandem::runner
