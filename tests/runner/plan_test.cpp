#include <set>

#include "synthetic.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/runner/machine.hpp"
#include "tandem/runner/preflight.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::runner {
namespace {

std::vector<spec::Scenario> scenario_with(const std::string& steps, const std::string& rest) {
  const std::string head = "arms = ['blocking', 'reactive']\n[[route]]\npath = '/a'\nsteps = ";
  return {spec::parse_scenario(head + steps + "\n" + rest, "shop.toml",
                               backends::registered<spec::BackendRegistry>())};
}

ScenarioPlan planned(const std::string& steps, const std::string& rest) {
  return make_plan(scenario_with(steps, rest), {.cpu_sets = {{2, 3}, {0}, {1}}}, 1).scenarios.at(0);
}

Expectation expected(const std::string& arm, const std::string& steps,
                     const std::string& rest = "") {
  return planned(steps, "[load]\nconnections = 1000\n" + rest).points.at(0).expectations.at(arm);
}

TEST(Schedule, EachRoundHasEveryArmOnceOnOneSeed) {
  const Plan plan = two_arms("goodput", 40);
  const std::vector<Slot> slots = schedule(plan);
  ASSERT_EQ(slots.size(), 80);
  std::set<std::uint64_t> seeds;
  std::size_t new_first = 0;
  for (std::size_t index = 0; index < slots.size(); index += 2) {
    EXPECT_EQ(slots[index].round, slots[index + 1].round);
    EXPECT_NE(slots[index].arm, slots[index + 1].arm);
    EXPECT_EQ(seed_of(plan, slots[index]), seed_of(plan, slots[index + 1]));
    seeds.insert(seed_of(plan, slots[index]));
    new_first += slots[index].arm;
  }
  EXPECT_EQ(seeds.size(), 40);
  EXPECT_NEAR(static_cast<double>(new_first), 20, 10);
}

TEST(Prediction, ComesFromTheFirstRouteThatTheServerWouldMatch) {
  const std::string shadowed = R"(
      [[route]]
      path = '/b/**'
      steps = [{wait = '10ms'}]
      [[route]]
      path = '/b/c'
      steps = [{wait = '50ms'}]
  )";
  EXPECT_NEAR(expected("reactive", "[{wait = '10ms'}]", shadowed).latency_us, 10'000, 1);
}

TEST(Schedule, FollowsTheSeed) {
  Plan plan = two_arms("goodput", 40);
  const std::vector<Slot> first = schedule(plan);
  EXPECT_TRUE(schedule(plan) == first);
  plan.seed = 2;
  EXPECT_FALSE(schedule(plan) == first);
}

TEST(Cpus, TheServerIsApartWhereverItCanBe) {
  EXPECT_EQ(divide_cpus({5}), (CpuSets{{5}, {5}, {5}}));
  EXPECT_EQ(divide_cpus({0, 1}), (CpuSets{{1}, {0}, {0}}));
  EXPECT_EQ(divide_cpus({0, 1, 2}), (CpuSets{{2}, {0}, {1}}));
  EXPECT_EQ(divide_cpus({0, 4, 1, 5, 2, 6, 3, 7}), (CpuSets{{2, 6, 3, 7}, {0, 4}, {1, 5}}));
}

TEST(Cpus, AQuotaKeepsAsManyAsItCanFillOnDifferentCores) {
  EXPECT_EQ(within_quota({0, 4, 1, 5, 2, 6, 3, 7}, 2.5), (std::vector{0, 2}));
  EXPECT_EQ(within_quota({0, 1}, 0.5), (std::vector{0}));
  EXPECT_EQ(within_quota({0, 1}, 8), (std::vector{0, 1}));
}

TEST(Prediction, PoolOverWait) {
  EXPECT_DOUBLE_EQ(expected("blocking", "[{wait = '100ms'}]").lowest.rps, 2000);
  EXPECT_DOUBLE_EQ(expected("reactive", "[{wait = '100ms'}]").lowest.rps, 10'000);
}

TEST(Prediction, CriticalPath) {
  const std::string steps =
      "[{wait = '4ms'}, {parallel = [[{call = '50ms'}, {call = '80ms'}], [{call = '110ms'}]]}]";
  EXPECT_NEAR(expected("reactive", steps).latency_us, 134'000, 1e-3);
}

TEST(Prediction, QuantilesCountByTheirMeanAndRepeatsByTheirNumber) {
  // These are the quantiles of an exponential distribution with a mean of 10 ms.
  const std::string steps =
      "[{repeat = 4, steps = [{use = 'db', time = {p50 = '6931us', p99 = '46052us'}}]}]";
  EXPECT_NEAR(expected("reactive", steps, "[resource.db]\nsize = 8").lowest.rps, 200, 0.1);
}

TEST(Prediction, BranchesThatVaryTakeLongerThanAnyOneOnAverage) {
  const std::string branch = "{wait = '10ms', spread = 'exponential'}";
  EXPECT_NEAR(expected("reactive", "[{parallel = [" + branch + ", " + branch + "]}]").latency_us,
              15'000, 200);
}

TEST(Prediction, AFailureWithAFallbackCostsNothingMore) {
  EXPECT_NEAR(expected("reactive", "[{call = '5ms', fail = '9%', fallback = true}]").latency_us,
              5000, 1e-3);
}

TEST(Prediction, CpusOverCpuTime) {
  EXPECT_DOUBLE_EQ(expected("blocking", "[{cpu = '500us'}]").lowest.rps, 4000);
}

TEST(Prediction, ResourcesAndBlockedLoops) {
  EXPECT_DOUBLE_EQ(
      expected("reactive", "[{use = 'db', time = '10ms'}]", "[resource.db]\nsize = 5").lowest.rps,
      500);
  EXPECT_DOUBLE_EQ(expected("reactive", "[{block = '10ms'}]").lowest.rps, 200);
  EXPECT_DOUBLE_EQ(expected("reactive", "[{block = '10ms', offload = true}]").lowest.rps, 100'000);
}

TEST(Prediction, NoneWhereTheStepsCostNothing) {
  EXPECT_THAT(planned("[{reply = '1KiB'}]", "").points.at(0).expectations, IsEmpty());
}

TEST(Plan, FindsTheSpike) {
  const LoadPlan load =
      planned("[{wait = '1ms'}]", "[load]\nstages = '2s:100, 1s:900, 5s:100'").points.at(0).load;
  EXPECT_EQ(load.spike.value().start_s, 2);
  EXPECT_EQ(load.spike.value().end_s, 3);
  EXPECT_EQ(load.mean_rate, 200);
  EXPECT_EQ(load.peak_rate, 900);
}

TEST(Plan, PutsDurationsOnAnAxis) {
  const ScenarioPlan plan = planned("[{wait = '1ms'}]", "[sweep]\n'load.think' = ['500us', '2s']");
  EXPECT_EQ(plan.axes.at(0).unit, "ms");
  EXPECT_THAT(plan.axes.at(0).numbers.value(), ElementsAre(0.5, 2000));
  EXPECT_EQ(plan.points.at(1).label, "think = 2s");
}

TEST(Means, TheCpuOfAUrlIsRefusedBeforeAnyTrial) {
  const std::vector scenarios = {spec::parse_scenario(
      "arms = ['far']\nmetric = 'cpu'\narm.far.url = 'http://127.0.0.1:1'\nroute = [{path = '/'}]",
      "shop.toml", backends::registered<spec::BackendRegistry>())};
  EXPECT_THAT([&] { require_means(scenarios); },
              testing::ThrowsMessage<spec::UsageError>(HasSubstr("far, which is a URL")));
}

TEST(OpenFiles, ACallDoublesThem) {
  auto waiting = scenario_with("[{wait = '1ms'}]", "[load]\nconnections = 600");
  EXPECT_THAT(fit_open_files(waiting, 1024), IsEmpty());
  auto calling = scenario_with("[{call = '1ms'}]", "[load]\nconnections = 600");
  EXPECT_THAT([&] { fit_open_files(calling, 1024); },
              testing::ThrowsMessage<spec::UsageError>(HasSubstr("the hard limit is 1024")));
}

TEST(OpenFiles, OpenLoadWithoutANumberGetsWhatFits) {
  auto scenarios = scenario_with("[{call = '1ms'}]", "[load]\nrate = 5000");
  EXPECT_THAT(fit_open_files(scenarios, 1024), ElementsAre(HasSubstr("allows no more")));
  EXPECT_GT(scenarios[0].points[0].load.connections, 400);
  EXPECT_LT(scenarios[0].points[0].load.connections, 512);
}

}  // namespace
}  // namespace tandem::runner
