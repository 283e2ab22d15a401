#include "synthetic.hpp"

namespace tandem::runner {
namespace {

ArmFigures figures_from(const Plan& plan, const Measurement& measurement) {
  return point_of(results_of(plan, measurement, measurement)).arms.at("old");
}

Plan open_load(double rate) {
  Plan plan = two_arms();
  load_of(plan).mean_rate = load_of(plan).peak_rate = rate;
  return plan;
}

/// 20 workers on a wait of 100 ms, with the other 80 connections queued.
Measurement full_pool() {
  Measurement measurement = serving(200);
  measurement.traffic.mean_us = 500'000;
  measurement.counters = {.served_rps = 200, .workers = PoolUse{20, 200, 20, 80}};
  return measurement;
}

void expect_limit(const Plan& plan, const Measurement& measurement, LimitKind kind,
                  const std::string& words) {
  const Limit limit = figures_from(plan, measurement).limit.value();
  EXPECT_EQ(limit.kind, kind) << limit.sentence;
  EXPECT_THAT(limit.sentence, HasSubstr(words));
}

TEST(Figures, CostsArePerGoodReply) {
  Measurement measurement = full_pool();
  measurement.counters->context_switches_per_s = 600;
  const ArmFigures figures = figures_from(two_arms(), measurement);
  EXPECT_DOUBLE_EQ(figures.metrics["cpu_us_per_request"]->mean, 2500);
  EXPECT_DOUBLE_EQ(figures.metrics["cpu_kernel_us_per_request"]->mean, 625);
  EXPECT_DOUBLE_EQ(figures.metrics["context_switches_per_request"]->mean, 3);
  EXPECT_DOUBLE_EQ(figures.metrics["queue_wait_us"]->mean, 400'000);
  EXPECT_FALSE(figures.metrics["loop_lag_us"]);
}

TEST(Figures, TheCurvePoolsAllRounds) {
  const Results results = results_of(two_arms(), [](const Slot& slot) {
    Measurement measurement = serving(1000);
    measurement.latency_buckets = {{1000, 999}, {slot.round == 1 ? 9'000'000U : 1000U, 1}};
    return measured(measurement);
  });
  const ArmFigures figures = point_of(results).arms.at("old");
  EXPECT_EQ(figures.samples, 6000);
  EXPECT_EQ(figures.percentiles.back().percentile, 99.99);
  EXPECT_EQ(figures.percentiles.back().latency_us, 9000);
  EXPECT_EQ(figures.percentiles.end()[-3].latency_us, 1);
}

TEST(Limits, APoolComesWithTheSizeThatWouldDo) {
  expect_limit(two_arms(), full_pool(), LimitKind::pool, "without a queue would take 100.");
  expect_limit(open_load(500), full_pool(), LimitKind::pool, "a size of at least 50");
}

TEST(Limits, SlowClientsHoldWorkersPastTheWindow) {
  Measurement measurement = serving(0);
  measurement.counters = {.workers = PoolUse{20, 0, 20, 0}};
  expect_limit(open_load(500), measurement, LimitKind::pool, "none finished");
  measurement.slow_clients = {.clients = 25};
  expect_limit(open_load(500), measurement, LimitKind::pool, "a size above 25");
}

TEST(Limits, AResourceComesBeforeThePoolThatItFills) {
  Measurement measurement = full_pool();
  measurement.counters->resources = {{"cache", {50, 200, 1, 0}}, {"db", {2, 200, 2, 17}}};
  expect_limit(open_load(1000), measurement, LimitKind::resource, "db, of size 2");
  expect_limit(open_load(1000), measurement, LimitKind::resource, "at least 10.");
}

TEST(Limits, CancelledRequestsDoNotInflateTheSizeThatWouldDo) {
  Plan plan = open_load(1000);
  plan.scenarios[0].points[0].expectations["old"] = {.latency_us = 1e4, .leases = {{"db", 1}}};
  Measurement measurement = serving(50);
  measurement.counters = {.served_rps = 50, .resources = {{"db", {2, 200, 2, 400}}}};
  expect_limit(plan, measurement, LimitKind::resource, "at least 10.");
}

TEST(Limits, CancelledRequestsDoNotShortenTheTimeThatAResourceIsHeld) {
  Plan plan = open_load(1000);
  plan.scenarios[0].points[0].expectations["old"] = {
      .latency_us = 1e4, .leases = {{"db", 1}}, .held_s = {{"db", 0.01}}};
  Measurement measurement = serving(50);
  measurement.counters = {.served_rps = 50, .resources = {{"db", {2, 400, 2, 400}}}};
  expect_limit(plan, measurement, LimitKind::resource, "at least 10.");
}

TEST(Limits, ABusyCpuIsNoLimitWhileClosedLoadMeetsNoQueue) {
  Measurement measurement = serving(20'000);
  measurement.least_latency_us = 4950;
  measurement.server->user_seconds = 1.5;
  expect_limit(two_arms(), measurement, LimitKind::load, "kept up");
  measurement.least_latency_us = 2500;
  expect_limit(two_arms(), measurement, LimitKind::cpu, "88% of 1 core");
}

TEST(Limits, AFewWrongRepliesAreNamed) {
  Measurement measurement = serving(1000);
  measurement.traffic.failures["bad_status"] = 80;
  expect_limit(open_load(1000), measurement, LimitKind::unknown, "4% of the requests");
  measurement.routes = {{"GET /", measurement.traffic, ReplySample{404}}};
  expect_limit(open_load(1000), measurement, LimitKind::unknown, "GET / got 404");
}

TEST(Limits, AFullCpuComesWithTheCoresNeeded) {
  Measurement measurement = full_pool();
  measurement.server->user_seconds = 1.75;
  expect_limit(open_load(700), measurement, LimitKind::cpu, "about 3.5 cores");
}

TEST(Limits, AServerThatIsFlatOutIsNotHeldBackByABusyGenerator) {
  Measurement measurement = serving(1000);
  measurement.generator.limit = GeneratorLimit::cpu;
  expect_limit(two_arms(), measurement, LimitKind::generator, "ran out of CPU");
  measurement.server->user_seconds = 1.75;
  expect_limit(two_arms(), measurement, LimitKind::cpu, "Each core carries 1,000 requests/s");
}

TEST(Limits, ALateLoopWithCpuToSpareIsBlocked) {
  Measurement measurement = serving(1000);
  measurement.counters = {.served_rps = 1000, .loops = 1, .loop_lag_us = 40'000};
  expect_limit(two_arms(), measurement, LimitKind::loop, "40.0 ms late");
}

TEST(Limits, ALoopThatWorksThroughAWaveIsNotBlocked) {
  Measurement measurement = serving(1000);
  measurement.traffic.mean_us = 130'000;
  measurement.counters = {.served_rps = 1000, .loops = 1, .loop_lag_us = 15'000};
  expect_limit(two_arms(), measurement, LimitKind::unknown, "no cause");
  expect_limit(open_load(2000), measurement, LimitKind::loop, "15.0 ms late");
}

TEST(Limits, ThinkTimeHidesNoQueue) {
  Plan plan = two_arms();
  load_of(plan).think_s = 5;
  Measurement measurement = serving(18);
  measurement.least_latency_us = 100'000;
  measurement.traffic.mean_us = 642'000;
  expect_limit(plan, measurement, LimitKind::unknown, "no cause");
  measurement.traffic.mean_us = 130'000;
  expect_limit(plan, measurement, LimitKind::load, "against a think time of 5.00 s");
}

TEST(Limits, TheBackendSharesACpuWithTheGenerator) {
  Measurement measurement = serving(1000);
  measurement.backend_cores = 0.6;
  measurement.generator.cpu_share = 0.35;
  expect_limit(two_arms(), measurement, LimitKind::backend, "95% busy");
}

TEST(Limits, WithoutEvidenceNoCauseIsNamed) {
  expect_limit(open_load(1000), serving(1000), LimitKind::load, "kept up");
  expect_limit(open_load(2000), serving(1000), LimitKind::unknown, "no cause");
  expect_limit(two_arms(), serving(1000), LimitKind::unknown, "no cause");
}

TEST(Limits, OtherProcessesThatFillTheCpuLeaveNoVerdict) {
  const auto crowded = [](double rate, double share) {
    Measurement measurement = serving(rate);
    measurement.intruded_share = share;
    return measurement;
  };
  expect_limit(two_arms(), crowded(1000, 0.5), LimitKind::machine, "which used 50% of its CPUs");
  expect_limit(two_arms(), crowded(1000, 0.2), LimitKind::unknown, "no cause");
  expect_limit(open_load(1000), crowded(1000, 0.5), LimitKind::load, "kept up");
  EXPECT_EQ(comparison_of(results_of(two_arms(), crowded(1000, 0.5), crowded(1250, 0.4))).verdict,
            Verdict::invalid);
}

/// The median of each second; the spike is the third.
Recovery recovery_from(const std::vector<double>& medians_ms) {
  Plan plan = open_load(1000);
  load_of(plan).spike = {2, 3};
  Measurement measurement = serving(1000);
  for (const double median : medians_ms) {
    const auto end = static_cast<double>(measurement.timeline.size() + 1);
    measurement.timeline.push_back({end, 1000, 0, median * 1000});
  }
  return figures_from(plan, measurement).recovery.value();
}

TEST(Spike, RecoveryCountsFromItsEndUntilServiceStaysNormal) {
  EXPECT_EQ(recovery_from({10, 10, 500, 10, 10, 10}).seconds->mean, 0);
  EXPECT_EQ(recovery_from({10, 10, 500, 300, 10, 90, 10, 10, 10, 90}).seconds->mean, 3);
  EXPECT_THAT(recovery_from({10, 10, 500, 400, 300}).sentence, HasSubstr("did not recover"));
}

/// A sweep whose points have these ratios; 0 stands for one too noisy to judge.
ScenarioResult swept(const std::vector<double>& ratios) {
  Plan plan = two_arms();
  ScenarioPlan& scenario = plan.scenarios[0];
  scenario.points.resize(ratios.size(), scenario.points[0]);
  Axis& axis = scenario.axes.emplace_back(Axis{"load.connections", {}, std::vector<double>()});
  for (PointPlan& point : scenario.points) {
    axis.values.emplace_back(100 * (std::ssize(axis.values) + 1));
    axis.numbers->push_back(static_cast<double>(axis.values.size()));
    point.params[axis.key] = axis.values.back();
  }
  return results_of(plan,
                    [&](const Slot& slot) {
                      const double noisy = slot.round % 2 == 0 ? 0.5 : 2;
                      const double ratio = ratios[slot.point] > 0 ? ratios[slot.point] : noisy;
                      return measured(serving(slot.arm == new_arm ? 1000 * ratio : 1000));
                    })
      .scenarios.at(0);
}

TEST(Sweep, NamesTheCrossover) {
  const ScenarioResult scenario = swept({1, 1, 0, 2, 4});
  ASSERT_EQ(scenario.crossovers.size(), 1);
  EXPECT_THAT(scenario.summary,
              Contains("The crossover lies between connections = 200 and 400: new goes from level "
                       "with old to ahead of it."));
  EXPECT_THAT(scenario.summary.front(), HasSubstr("4.00×"));
  EXPECT_EQ(scenario.overall.at(0).verdict, "mixed");
}

TEST(Sweep, DoubtAloneIsNoCrossover) {
  EXPECT_THAT(swept({1, 0, 1, 0}).crossovers, IsEmpty());
  EXPECT_THAT(swept({2, 0, 3}).crossovers, IsEmpty());
}

TEST(Sweep, TellsOfBothTheWinAndTheLoss) {
  const std::vector<std::string> summary = swept({0.5, 3}).summary;
  EXPECT_THAT(summary, Contains(HasSubstr("better")));
  EXPECT_THAT(summary, Contains(HasSubstr("worse")));
}

TEST(Sweep, ATieIsToldWhereItWasLastSeen) {
  EXPECT_THAT(swept({1.03, 1, 1.01, 0}).summary.front(), HasSubstr("1.01×"));
}

std::vector<std::string> reply_warnings(const std::function<ReplySample(const Slot&)>& reply) {
  return results_of(two_arms(),
                    [&](const Slot& slot) {
                      Measurement measurement = serving(1000);
                      measurement.routes = {{"GET /", measurement.traffic, reply(slot)}};
                      return measured(measurement);
                    })
      .scenarios.at(0)
      .warnings;
}

TEST(Warnings, ArmsThatAnswerDifferently) {
  EXPECT_THAT(reply_warnings([](const Slot& s) { return ReplySample{200, "a/b", 13, s.arm}; }),
              ElementsAre(HasSubstr("answer GET / differently")));
}

TEST(Warnings, NotForABodyThatAlwaysChangesOrACharset) {
  EXPECT_THAT(reply_warnings([](const Slot& slot) {
                return ReplySample{200, slot.arm == old_arm ? "a/b" : "A/B;charset=utf-8", 13,
                                   10 * slot.round + slot.arm};
              }),
              IsEmpty());
}

TEST(Warnings, ARandomBodyOnlyIfItsLengthIsFarOff) {
  const auto against_31_bytes = [](std::uint64_t length) {
    return reply_warnings([length](const Slot& slot) {
      return ReplySample{200, "a/b", slot.arm == old_arm ? 31 : length, slot.arm, true};
    });
  };
  EXPECT_THAT(against_31_bytes(31), IsEmpty());
  EXPECT_THAT(against_31_bytes(29), IsEmpty());
  EXPECT_THAT(against_31_bytes(600), ElementsAre(HasSubstr("600 bytes against 31")));
}

TEST(Warnings, OtherProcessesOnTheServersCpus) {
  const Results results = results_of(two_arms(), [](const Slot& slot) {
    Measurement measurement = serving(1000);
    measurement.intruded_share = slot.arm == new_arm && slot.round == 2 ? 0.4 : 0.05;
    return measured(measurement);
  });
  EXPECT_THAT(point_of(results).warnings,
              ElementsAre(HasSubstr("up to 40% of the server's CPUs in 1 of 6 rounds of new")));
}

TEST(Warnings, AWarmUpUnderTwiceTheMeanLatency) {
  Measurement slow = serving(100);
  slow.traffic.mean_us = 600'000;
  EXPECT_THAT(point_of(results_of(two_arms(), serving(100), slow)).warnings,
              ElementsAre(HasSubstr("twice the mean latency of new")));
  Plan patient = two_arms();
  patient.scenarios[0].points[0].own_warmups_s["new"] = 2;
  EXPECT_THAT(point_of(results_of(patient, serving(100), slow)).warnings, IsEmpty());
}

}  // namespace
}  // namespace tandem::runner
