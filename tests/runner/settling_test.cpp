#include <cmath>
#include <random>

#include "synthetic.hpp"
#include "tandem/runner/steadiness.hpp"

namespace tandem::runner {
namespace {

using Kind = GateCheck::Kind;

Plan automatic(std::optional<double> gate = {}, double budget_s = 600) {
  Plan plan = two_arms("goodput", 4);
  plan.scenarios[0].budget_s = budget_s;
  plan.fail_if_worse = gate;
  return plan;
}

/// Runs rounds of 10 s for as long as the stopping rule asks for them.
Results settle(const Plan& plan, const Script& script) {
  std::vector<Trial> trials;
  for (Slot at; !analyse_point(plan, trials, at).stopped; ++at.round) {
    for (const Slot& slot : round_of(plan, at)) {
      trials.push_back({.scenario = "shop",
                        .round = slot.round,
                        .arm = plan.scenarios[0].arms[slot.arm].name,
                        .outcome = script(slot),
                        .seconds = 5});
    }
  }
  return with_sentences(analyse(plan, trials), plan);
}

Results settle(const Plan& plan, const Measurement& of_old, const Measurement& of_new) {
  return settle(plan,
                [&](const Slot& slot) { return measured(slot.arm == old_arm ? of_old : of_new); });
}

/// The machine's speed wanders, each start differs by 2%, and one trial in twenty is far slower.
class NoisyMachine {
 public:
  NoisyMachine(std::uint64_t seed, double true_ratio) : random_(seed), true_ratio_(true_ratio) {}

  Outcome operator()(const Slot& slot) {
    drift_ += 0.02 * normal_(random_);
    const double outlier = random_() % 20 == 0 ? 0.7 : 1;
    const double speed = std::exp(drift_ + 0.02 * normal_(random_)) * outlier *
                         (slot.arm == new_arm ? true_ratio_ : 1);
    Measurement measurement = serving(1000 * speed);
    measurement.traffic.p99_us = 9000 / speed * std::exp(0.2 * normal_(random_));
    return measured(measurement);
  }

 private:
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  double true_ratio_;
  double drift_ = 0;
};

TEST(Settling, IdenticalArmsSeldomNameAWinnerThoughEveryRoundIsLookedAt) {
  for (const double margin : {0.1, 0.01}) {
    Plan plan = automatic(margin, 300);
    plan.scenarios[0].margin = margin;
    int winners = 0;
    int failed = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      const Results results = settle(plan, NoisyMachine(seed, 1));
      const Verdict verdict = comparison_of(results).verdict;
      winners += verdict == Verdict::better || verdict == Verdict::worse ? 1 : 0;
      failed += results.gate->outcome == GateOutcome::failed ? 1 : 0;
    }
    EXPECT_LE(winners, 10) << margin;
    EXPECT_LE(failed, 10) << margin;
    RecordProperty("winners_at_" + std::to_string(margin), winners);
  }
}

TEST(Settling, AQuarterLessGoodputFailsTheGateInThatNoise) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_EQ(settle(automatic(0.1), NoisyMachine(seed, 0.75)).gate->outcome, GateOutcome::failed);
  }
}

TEST(Settling, AClearAnswerTakesThreeRounds) {
  const Results results = settle(automatic(0.1), serving(1000), serving(1001));
  EXPECT_TRUE(results.complete);
  EXPECT_EQ(results.trials.planned, 6);
  EXPECT_EQ(point_of(results).stopped, Stop::settled);
  EXPECT_EQ(results.gate->outcome, GateOutcome::passed);
}

TEST(Settling, TheBudgetEndsAnOpenGateUndecided) {
  const Results results = settle(automatic(0.1, 95), [](const Slot& slot) {
    return measured(serving(slot.arm == old_arm ? 1000 : slot.round % 2 == 0 ? 880 : 920));
  });
  EXPECT_EQ(point_of(results).rounds, 9);
  EXPECT_EQ(results.gate->outcome, GateOutcome::undecided);
  EXPECT_THAT(point_of(results).warnings, Contains(HasSubstr("Raise budget")));
}

TEST(Settling, ASpoiledRoundIsMadeUpForAndArmsThatNeverRunAreGivenUp) {
  const auto spoiling = [](std::size_t until) {
    return settle(automatic(), [until](const Slot& slot) {
      return slot.round <= until ? Outcome{Status::spoiled, "no ssh"} : measured(serving(1000));
    });
  };
  EXPECT_EQ(comparison_of(spoiling(1)).rounds, 3);
  EXPECT_EQ(comparison_of(spoiling(1)).verdict, Verdict::equivalent);
  EXPECT_EQ(point_of(spoiling(100)).rounds, 3);
}

TEST(Settling, WavesWidenTheInterval) {
  Measurement wavy = serving(1000);
  wavy.wave_error = 0.5;
  EXPECT_EQ(comparison_of(results_of(two_arms(), wavy, wavy)).verdict, Verdict::inconclusive);
}

Measurement with_routes(const std::vector<double>& alone_us) {
  Measurement measurement = serving(1000);
  for (const double time : alone_us) {
    measurement.routes.push_back({.name = "GET /" + std::to_string(measurement.routes.size()),
                                  .traffic = measurement.traffic,
                                  .replies = {{{200, "text/plain", 7, 1000, 100'000}}},
                                  .alone_us = time});
  }
  return measurement;
}

std::vector<std::pair<Kind, std::string>> failed_checks(const Measurement& of_old,
                                                        const Measurement& of_new) {
  const Results results = settle(automatic(0.1), of_old, of_new);
  std::vector<std::pair<Kind, std::string>> failed;
  for (const GateCheck& check : results.gate->checks) {
    if (check.outcome != GateOutcome::passed)
      failed.emplace_back(check.kind, check.route.value_or(""));
  }
  return failed;
}

using testing::Pair;

TEST(Checks, OneSlowRouteIsNamedAndTheOthersAreNot) {
  const Measurement slow = with_routes({100, 130, 100});
  EXPECT_THAT(failed_checks(with_routes({100, 100, 100}), slow),
              ElementsAre(Pair(Kind::route, "GET /1")));
  EXPECT_THAT(settle(automatic(), with_routes({100, 100, 100}), slow).scenarios[0].summary,
              Contains(testing::EndsWith("1.30× (1.30 to 1.30) for GET /1.")));
}

TEST(Checks, TheTailCountsButNotAFractionOfAMillisecond) {
  Measurement quick = serving(1000);
  Measurement slow = serving(1000);
  slow.traffic.p99_us = 30'000;
  EXPECT_THAT(failed_checks(quick, slow), ElementsAre(Pair(Kind::tail, "")));
  quick.traffic.p99_us = 50;
  slow.traffic.p99_us = 120;
  EXPECT_THAT(failed_checks(quick, slow), IsEmpty());
}

TEST(Checks, TheBaselinesFaultsExcuseNothing) {
  Measurement flaky = serving(1000);
  flaky.traffic.failures["bad_status"] = 14;
  EXPECT_THAT(failed_checks(flaky, serving(100)), ElementsAre(Pair(Kind::metric, "")));
  EXPECT_EQ(comparison_of(settle(automatic(), flaky, serving(100))).verdict, Verdict::worse);
  const Results crashing = settle(automatic(0.1), [](const Slot& slot) {
    if (slot.arm == new_arm) return measured(serving(100));
    return slot.round == 1 ? Outcome{Status::failed, "crashed"} : measured(serving(1000));
  });
  EXPECT_EQ(crashing.gate->outcome, GateOutcome::failed);
}

TEST(Checks, ErrorsAreComparedByRoute) {
  Measurement first = with_routes({100, 100});
  Measurement second = first;
  first.traffic.failures["bad_status"] = second.traffic.failures["bad_status"] = 100;
  first.routes[0].traffic.failures["bad_status"] = second.routes[1].traffic.failures["bad_status"] =
      100;
  EXPECT_THAT(failed_checks(first, second), ElementsAre(Pair(Kind::errors, "GET /1")));
}

TEST(Checks, ARouteThatFailsInBothMakesItInvalid) {
  Measurement both = with_routes({100, 100});
  both.routes[1].traffic.failures["bad_status"] = both.routes[1].traffic.scheduled;
  const Results results = settle(automatic(0.1), both, both);
  EXPECT_THAT(comparison_of(results).sentence, HasSubstr("GET /1 fails in both"));
  EXPECT_THAT(reason_to_fail(results).value(), HasSubstr("invalid"));
}

TEST(Checks, RepliesMustBeOfTheBaselinesKinds) {
  const auto failures_with = [](const std::vector<ReplyCount>& replies) {
    Measurement other = with_routes({100});
    other.routes[0].replies = replies;
    return failed_checks(with_routes({100}), other).size();
  };
  EXPECT_EQ(failures_with({{200, "text/plain", 8, 1000, 130'000}}), 0);
  EXPECT_EQ(failures_with({{200, "text/plain", 6, 1000, 50'000}}), 1);
  EXPECT_EQ(failures_with({{200, "text/html", 7, 1000, 100'000}}), 1);
  EXPECT_EQ(failures_with({{202, "text/plain", 7, 1000, 100'000}}), 1);
  EXPECT_EQ(failures_with({{200, "text/plain", 7, 990, 99'000}, {200, "text/plain", 0, 10, 0}}), 1);
}

TEST(Figures, APercentileIsThatOfAllTheRequests) {
  const Results results = results_of(two_arms(), [](const Slot& slot) {
    Measurement measurement = serving(1000);
    measurement.traffic.p99_us = slot.round == 1 ? 80'000 : 1000;
    measurement.latency_buckets = {{1'000'000, 90},
                                   {slot.round == 1 ? 80'000'000U : 1'000'000U, 10}};
    return measured(measurement);
  });
  EXPECT_EQ(point_of(results).arms.at("old").metrics["p99_us"]->mean, 80'000);
}

TEST(Limits, AServerThatNeverSettledHasNoCapacity) {
  Measurement cold = serving(1000);
  cold.server->user_seconds = 1.75;
  cold.steady = false;
  cold.warmup_s = 60;
  const PointResult point = point_of(results_of(two_arms(), cold, cold));
  EXPECT_THAT(point.arms.at("new").limit->sentence, HasSubstr("no capacity"));
  EXPECT_THAT(point.warnings, Contains(HasSubstr("arm.new.warmup")));
}

TEST(Warmup, TheDrawOfRoutesDoesNotMoveTheLatency) {
  using Turn = std::vector<MixLatency::Route>;
  MixLatency latency;
  EXPECT_EQ(latency.after(Turn{{5, 190}, {5, 10}}), 100);
  EXPECT_EQ(latency.after(Turn{{9, 190}, {1, 10}}), 100);
  EXPECT_EQ(latency.after(Turn{{0, 0}, {0, 0}}), std::nullopt);
  EXPECT_EQ(latency.after(Turn{{0, 0}, {7, 5}}), 50);
}

/// When a warm-up with a sample every 150 ms would end.
double end_of_warmup(const std::function<WarmupSample(double)>& sample_at) {
  std::vector<WarmupSample> samples;
  while (!is_steady(samples) && samples.size() < 400) {
    samples.push_back(sample_at(0.15 * static_cast<double>(samples.size() + 1)));
  }
  return samples.back().t_s;
}

TEST(Warmup, EndsSoonForASteadyServerAndWaitsOutASlowGain) {
  EXPECT_LT(end_of_warmup([](double t) { return WarmupSample{t, 5000, 100}; }), 1.5);
  EXPECT_GT(
      end_of_warmup([](double t) { return WarmupSample{t, 1e5 - 2000 * std::min(t, 20.0), 100}; }),
      20);
  EXPECT_GT(
      end_of_warmup([](double t) { return WarmupSample{t, 5000, 100 + 500 / std::min(t, 8.0)}; }),
      8);
  EXPECT_GT(end_of_warmup([](double t) { return WarmupSample{t, 5000 * t, 100}; }), 59);
}

TEST(Warmup, WaitsForACompilerThatIsAtWork) {
  EXPECT_GT(
      end_of_warmup([](double t) { return WarmupSample{t, 5000, 100, std::min(t, 10.0) / 2}; }),
      10);
}

TEST(Formats, NamesStayTextInJunitAndMarkdown) {
  Plan plan = automatic(0.1);
  plan.scenarios[0].arms[new_arm].name = "<b>@team|*";
  const Results results = settle(plan, serving(1000), serving(500));
  EXPECT_THAT(to_junit(results), HasSubstr(R"(name="&#60;b&#62;@team|*: metric"><failure )"));
  EXPECT_THAT(to_markdown(results), testing::StartsWith("### Tandem: the gate at 10% failed"));
  EXPECT_THAT(to_markdown(results), Not(testing::ContainsRegex("<b>|@team|[*]")));
}

}  // namespace
}  // namespace tandem::runner
