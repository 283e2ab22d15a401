#include <algorithm>

#include "parts.hpp"

namespace tandem::runner {
namespace {

struct Outcomes {
  Outcomes(const Plan& plan, std::span<const Trial> trials) {
    for (const Trial& trial : trials) {
      const Slot slot = slot_of(plan, trial).value();
      latest[slot] = &trial.outcome;
      seconds[{slot.scenario, slot.point}] += trial.seconds.value_or(0);
    }
  }

  std::map<Slot, const Outcome*> latest;
  std::map<Slot, double> seconds;  ///< By the first slot of each point.
};

std::vector<Rounds> rounds_at(const ScenarioPlan& scenario, const Outcomes& outcomes, Slot first) {
  std::vector<Rounds> arms;
  arms.reserve(scenario.arms.size());
  for (const ArmPlan& arm : scenario.arms) arms.push_back({arm.name});
  const auto end = outcomes.latest.lower_bound({first.scenario, first.point + 1});
  for (auto entry = outcomes.latest.lower_bound(first); entry != end; ++entry) {
    arms[entry->first.arm].outcomes[entry->first.round] = entry->second;
  }
  return arms;
}

/// An arm meets the objective if it does so in every round. Sets the arms' `objective_met`.
std::optional<Objective> judge_objective(const std::string& text, std::span<const Rounds> arms,
                                         PointResult& point) {
  Objective objective{text};
  for (const Rounds& rounds : arms) {
    std::size_t tried = 0;
    std::size_t missed = 0;
    for (const auto& [round, outcome] : rounds.outcomes) {
      if (!outcome->counts()) continue;
      ++tried;
      if (!outcome->measurement || outcome->measurement->objective_met != true) ++missed;
    }
    if (tried == 0) continue;
    point.arms.at(rounds.arm).objective_met = missed == 0;
    if (missed == 0) objective.met_by.push_back(rounds.arm);
    if (missed > 0) objective.missed_by.push_back({rounds.arm, missed, tried});
  }
  if (objective.met_by.empty() && objective.missed_by.empty()) return std::nullopt;
  return objective;
}

PointResult point_result(const Plan& plan, const Outcomes& outcomes, Slot first) {
  const ScenarioPlan& scenario = plan.scenarios[first.scenario];
  const PointContext context{plan.machine.cpu_sets, scenario, scenario.points[first.point],
                             plan.fail_if_worse};
  const std::vector<Rounds> all = rounds_at(scenario, outcomes, first);
  const std::span<const Rounds> arms = all;
  PointResult point{context.point.params, context.point.label};
  point.seconds = outcomes.seconds.contains(first) ? outcomes.seconds.at(first) : 0;
  for (const Rounds& rounds : arms) {
    point.arms[rounds.arm] = figures_of(context, rounds);
    point.rounds = std::max(point.rounds, rounds.outcomes.size());
  }
  for (const Rounds& rounds : arms.subspan(1)) {
    point.comparisons.push_back(compare(context, point, arms.front(), rounds));
  }
  const std::optional<std::string>& objective = context.point.load.objective;
  if (objective) point.objective = judge_objective(*objective, arms, point);
  point.stopped = reason_to_stop(context, point, arms);
  point.findings = point_warnings(context, arms);
  if (point.stopped == Stop::budget) {
    point.findings.insert(point.findings.begin(), warning::BudgetSpent{*scenario.budget_s});
  }
  return point;
}

ScenarioResult analyse_scenario(const Plan& plan, std::size_t index, const Outcomes& outcomes) {
  const ScenarioPlan& scenario = plan.scenarios[index];
  ScenarioResult result{.name = scenario.name,
                        .title = scenario.title,
                        .question = scenario.question,
                        .metric = scenario.metric,
                        .metric_key = std::string(metric_named(scenario.metric).key),
                        .margin = scenario.margin,
                        .rounds = scenario.budget_s ? 0 : scenario.rounds,
                        .budget_s = scenario.budget_s,
                        .engine = scenario.engine,
                        .arms = scenario.arms,
                        .axes = scenario.axes,
                        .resolved = scenario.resolved};
  for (std::size_t point = 0; point < scenario.points.size(); ++point) {
    const std::vector<Rounds> arms = rounds_at(scenario, outcomes, {index, point});
    result.points.push_back(point_result(plan, outcomes, {index, point}));
    result.rounds = std::max(result.rounds, result.points.back().rounds);
    add_reply_differences(result.findings, arms);
  }
  summarise_scenario(result);
  return result;
}

TrialCounts count_trials(const Plan& plan, const Results& results, const Outcomes& outcomes) {
  TrialCounts counts{.finished = outcomes.latest.size()};
  for (std::size_t index = 0; index < plan.scenarios.size(); ++index) {
    const ScenarioPlan& scenario = plan.scenarios[index];
    const std::vector<PointResult>& points = results.scenarios[index].points;
    for (const PointResult& point : points) {
      counts.planned += rounds_expected(scenario, point) * scenario.arms.size();
    }
  }
  for (const auto& [slot, outcome] : outcomes.latest) {
    if (outcome->status == Status::skipped) ++counts.skipped;
    if (outcome->status == Status::failed || outcome->status == Status::spoiled) ++counts.failed;
  }
  return counts;
}

std::optional<double> mean_steal(std::span<const Trial> trials) {
  std::vector<double> shares;
  for (const Trial& trial : trials) {
    const auto& measurement = trial.outcome.measurement;
    if (measurement && measurement->steal_share) shares.push_back(*measurement->steal_share);
  }
  const std::optional<Estimate> estimate = estimate_of(shares);
  return estimate ? std::optional(estimate->mean) : std::nullopt;
}

std::optional<RunFailure> failure_at(const PointResult& point, const std::string& scenario) {
  using enum RunFailure::Kind;
  const auto skipped = [](const auto& arm) { return arm.second.skipped.has_value(); };
  if (std::ranges::all_of(point.arms, skipped)) return std::nullopt;
  bool succeeded = false;
  for (const auto& [name, figures] : point.arms) {
    if (figures.objective_met == false) return RunFailure{objective, scenario, name};
    succeeded |= figures.metrics["goodput_rps"].value_or(Estimate()).mean > 0;
  }
  if (!succeeded) return RunFailure{no_goodput, scenario};
  for (const Comparison& comparison : point.comparisons) {
    if (comparison.verdict == Verdict::invalid) return RunFailure{invalid, scenario};
  }
  return std::nullopt;
}

}  // namespace

Results analyse(const Plan& plan, std::span<const Trial> trials) {
  const Outcomes outcomes(plan, trials);
  Results results{.started = plan.started, .seed = plan.seed, .machine = plan.machine};
  results.machine.steal_share = mean_steal(trials);
  for (std::size_t index = 0; index < plan.scenarios.size(); ++index) {
    results.scenarios.push_back(analyse_scenario(plan, index, outcomes));
  }
  results.trials = count_trials(plan, results, outcomes);
  results.complete = results.trials.finished == results.trials.planned;
  results.findings = notes_on(results, trials);
  if (plan.fail_if_worse) results.gate = apply_gate(results, *plan.fail_if_worse);
  return results;
}

PointResult analyse_point(const Plan& plan, std::span<const Trial> trials, const Slot& slot) {
  return point_result(plan, Outcomes(plan, trials), {slot.scenario, slot.point});
}

std::optional<RunFailure> failure_of(const Results& results) {
  using enum RunFailure::Kind;
  if (results.gate && results.gate->outcome == GateOutcome::failed) return RunFailure{gate};
  if (results.trials.failed > 0) return RunFailure{trials};
  if (results.trials.skipped > 0 && results.trials.skipped == results.trials.finished) {
    return RunFailure{all_skipped};
  }
  for (const ScenarioResult& scenario : results.scenarios) {
    for (const PointResult& point : scenario.points) {
      if (auto failure = failure_at(point, scenario.name)) return failure;
    }
  }
  return std::nullopt;
}

}  // namespace tandem::runner
