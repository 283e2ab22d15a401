#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "tandem/runner/output.hpp"

// Plans and trials made up for tests, so that no verdict depends on a clock.
namespace tandem::runner {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline constexpr std::size_t old_arm = 0;
inline constexpr std::size_t new_arm = 1;

/// One point with the arms `old` and `new`, on one core under 100 closed connections.
inline Plan two_arms(const std::string& metric = "goodput", std::size_t rounds = 6) {
  Plan plan;
  plan.machine.cpu_sets = {{1}, {0}, {0}};
  plan.machine.versions.build = "Release";
  ScenarioPlan& scenario = plan.scenarios.emplace_back();
  scenario.name = "shop";
  scenario.metric = metric;
  scenario.rounds = rounds;
  scenario.arms = {{"old"}, {"new"}};
  scenario.points.emplace_back().load = {
      .connections = 100, .warmup_s = 1, .timeout_s = 10, .trial_s = 3};
  return plan;
}

inline LoadPlan& load_of(Plan& plan) { return plan.scenarios[0].points[0].load; }

/// Two seconds at this rate, with the server's core half busy.
inline Measurement serving(double rate) {
  Measurement measurement;
  measurement.traffic = {static_cast<std::uint64_t>(2 * rate), {}, rate, 5000, 4000, 9000};
  measurement.least_latency_us = 100;
  measurement.server = process::Usage{2, 0.75, 0.25, 1 << 20, 4};
  return measurement;
}

inline Outcome measured(Measurement measurement) { return {.measurement = std::move(measurement)}; }

using Script = std::function<Outcome(const Slot&)>;

inline std::vector<Trial> trials_of(const Plan& plan, const Script& script) {
  std::vector<Trial> trials;
  for (const Slot& slot : schedule(plan)) {
    const ScenarioPlan& scenario = plan.scenarios[slot.scenario];
    trials.push_back({scenario.name, slot.point, slot.round, scenario.arms[slot.arm].name, 0, false,
                      script(slot)});
  }
  return trials;
}

inline Results results_of(const Plan& plan, const Script& script) {
  return with_sentences(analyse(plan, trials_of(plan, script)), plan);
}

/// Each round gives the same two measurements.
inline Results results_of(const Plan& plan, const Measurement& of_old, const Measurement& of_new) {
  return results_of(
      plan, [&](const Slot& slot) { return measured(slot.arm == old_arm ? of_old : of_new); });
}

inline PointResult point_of(const Results& results) { return results.scenarios.at(0).points.at(0); }
inline Comparison comparison_of(const Results& results) {
  return point_of(results).comparisons.at(0);
}

}  // namespace tandem::runner
