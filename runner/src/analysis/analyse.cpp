#include <fmt/format.h>

#include <algorithm>

#include "../hosts/notes.hpp"
#include "../words.hpp"
#include "comparison.hpp"
#include "figures.hpp"
#include "gate.hpp"
#include "summary.hpp"
#include "tandem/runner/results.hpp"
#include "warnings.hpp"

namespace tandem::runner {
namespace {

using Outcomes = std::map<Slot, const Outcome*>;

std::vector<Rounds> rounds_at(const ScenarioPlan& scenario, const Outcomes& outcomes, Slot first) {
  std::vector<Rounds> arms;
  arms.reserve(scenario.arms.size());
  for (const ArmPlan& arm : scenario.arms) arms.push_back({arm.name});
  const auto end = outcomes.lower_bound({first.scenario, first.point + 1});
  for (auto entry = outcomes.lower_bound(first); entry != end; ++entry) {
    arms[entry->first.arm].outcomes[entry->first.round] = entry->second;
  }
  return arms;
}

/// An arm meets the objective if it does so in every round. Sets the arms' `objective_met`.
std::optional<Objective> judge_objective(const std::string& text, std::span<const Rounds> arms,
                                         PointResult& point) {
  Objective objective{text};
  std::vector<std::string> missed_by;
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
    if (missed == 0) continue;
    missed_by.push_back(missed == tried
                            ? rounds.arm
                            : fmt::format("{} (in {} of {} rounds)", rounds.arm, missed, tried));
  }
  if (objective.met_by.empty() && missed_by.empty()) return std::nullopt;
  const std::string met = words::list(objective.met_by);
  if (missed_by.empty()) {
    objective.sentence = fmt::format("The objective {} is met by {}.", text, met);
  } else {
    const std::string nobody = missed_by.size() == 2 ? "neither arm" : "no arm";
    objective.sentence = fmt::format("The objective {} is met by {}; {} missed it.", text,
                                     met.empty() ? nobody : met, words::list(missed_by));
  }
  return objective;
}

PointResult analyse_point(const Setting& setting, std::span<const Rounds> arms) {
  PointResult point{setting.point.params, setting.point.label};
  for (const Rounds& rounds : arms) point.arms[rounds.arm] = figures_of(setting, rounds);
  const Side baseline{arms.front(), point.arms.at(arms.front().arm)};
  for (const Rounds& rounds : arms.subspan(1)) {
    point.comparisons.push_back(compare(setting, baseline, {rounds, point.arms.at(rounds.arm)}));
  }
  const std::optional<std::string>& objective = setting.point.load.objective;
  if (objective) point.objective = judge_objective(*objective, arms, point);
  point.warnings = point_warnings(setting, arms);
  return point;
}

ScenarioResult analyse_scenario(const Plan& plan, std::size_t index, const Outcomes& outcomes) {
  const ScenarioPlan& scenario = plan.scenarios[index];
  ScenarioResult result{.name = scenario.name,
                        .title = scenario.title,
                        .question = scenario.question,
                        .metric = scenario.metric,
                        .metric_key = std::string(traits_of(scenario.metric).key),
                        .margin = scenario.margin,
                        .rounds = scenario.rounds,
                        .engine = scenario.engine,
                        .arms = scenario.arms,
                        .axes = scenario.axes,
                        .resolved = scenario.resolved};
  for (std::size_t point = 0; point < scenario.points.size(); ++point) {
    const std::vector<Rounds> arms = rounds_at(scenario, outcomes, {index, point});
    const Setting setting{plan.machine.cpu_sets, scenario, scenario.points[point]};
    result.points.push_back(analyse_point(setting, arms));
    for (const std::string& warning : reply_differences(arms)) {
      if (std::ranges::count(result.warnings, warning) == 0) result.warnings.push_back(warning);
    }
  }
  summarise_scenario(result);
  return result;
}

TrialCounts count_trials(const Plan& plan, const Outcomes& outcomes) {
  TrialCounts counts{schedule(plan).size(), outcomes.size()};
  for (const auto& [slot, outcome] : outcomes) {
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

std::vector<std::string> notes_on(const Results& results, std::span<const Trial> trials) {
  std::vector<std::string> notes = notes_on_hosts(trials);
  if (!results.complete) {
    notes.push_back(fmt::format(
        "The run was cut short after {} of {} trials. The same command with --resume goes on.",
        results.trials.finished, results.trials.planned));
  }
  if (std::ranges::any_of(trials, &Trial::resumed)) {
    notes.emplace_back("The run was resumed, so the arms of one round may have run far apart.");
  }
  const auto ran_here = [](const Trial& trial) {
    return !trial.outcome.measurement || !trial.outcome.measurement->server_host;
  };
  if (results.machine.cpu_sets.server == results.machine.cpu_sets.generator &&
      std::ranges::any_of(trials, ran_here)) {
    notes.emplace_back("The servers shared their one CPU with the load generator.");
  }
  if (results.machine.steal_share > 0.02) {
    notes.push_back(fmt::format("The hypervisor took {} of the CPU time, which adds noise.",
                                words::percent(*results.machine.steal_share)));
  }
  if (results.machine.versions.build != "Release") {
    notes.emplace_back("This is not the release build, so its speeds mean little.");
  }
  return notes;
}

std::optional<std::string> reason_to_fail_at(const PointResult& point) {
  const auto skipped = [](const auto& arm) { return arm.second.skipped.has_value(); };
  if (std::ranges::all_of(point.arms, skipped)) return std::nullopt;
  bool succeeded = false;
  for (const auto& [name, figures] : point.arms) {
    if (figures.objective_met == false) return name + " missed the objective";
    succeeded |= figures.goodput_rps && figures.goodput_rps->mean > 0;
  }
  if (!succeeded) return "no request succeeded";
  for (const Comparison& comparison : point.comparisons) {
    if (comparison.verdict == Verdict::invalid) return "a comparison is invalid";
  }
  return std::nullopt;
}

}  // namespace

Results analyse(const Plan& plan, std::span<const Trial> trials) {
  Outcomes outcomes;
  for (const Trial& trial : trials) outcomes[slot_of(plan, trial).value()] = &trial.outcome;
  Results results{.started = plan.started, .seed = plan.seed, .machine = plan.machine};
  results.machine.steal_share = mean_steal(trials);
  results.trials = count_trials(plan, outcomes);
  results.complete = results.trials.finished == results.trials.planned;
  results.notes = notes_on(results, trials);
  for (std::size_t index = 0; index < plan.scenarios.size(); ++index) {
    results.scenarios.push_back(analyse_scenario(plan, index, outcomes));
  }
  if (plan.fail_if_worse) results.gate = apply_gate(results, *plan.fail_if_worse);
  return results;
}

std::optional<std::string> reason_to_fail(const Results& results) {
  if (results.gate && results.gate->outcome == GateOutcome::failed) return "the gate failed";
  if (results.trials.failed > 0) return words::count(results.trials.failed, "trial") + " failed";
  if (results.trials.skipped > 0 && results.trials.skipped == results.trials.finished) {
    return "every trial was skipped";
  }
  for (const ScenarioResult& scenario : results.scenarios) {
    for (const PointResult& point : scenario.points) {
      if (const auto reason = reason_to_fail_at(point)) {
        return fmt::format("in {}, {}", scenario.name, *reason);
      }
    }
  }
  return std::nullopt;
}

}  // namespace tandem::runner
