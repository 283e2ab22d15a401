#include "sentences.hpp"

#include <algorithm>

namespace tandem::runner {
namespace {

std::string so_many(std::uint64_t count) { return count == 0 ? "none" : words::whole(count); }

std::string list_of(const std::vector<warning::Affected>& arms, std::string_view in_some_rounds) {
  std::vector<std::string> names;
  names.reserve(arms.size());
  for (const auto& [arm, rounds, all] : arms) {
    names.push_back(rounds == all ? arm
                                  : arm + fmt::format(fmt::runtime(in_some_rounds), rounds, all));
  }
  return words::list(names);
}

struct WarningWords {
  std::string operator()(const warning::ShortWarmup& found) const {
    return fmt::format(
        "The warm-up of {} does not cover twice the mean latency of {} ({}), so the window may "
        "have "
        "begun before the load had settled. Lengthen {}.",
        words::seconds(found.warmup_s), found.arm, words::microseconds(found.mean_us),
        found.is_own ? fmt::format("arm.{}.warmup (--first-warmup)", found.arm)
                     : "load.warmup (--warmup)");
  }

  std::string operator()(const warning::UnsteadyRounds& found) const {
    return fmt::format(
        "{} was still changing after {} of warm-up, in {} of {}. Allow more with budget "
        "(--budget), "
        "or give a time in arm.{}.warmup (--first-warmup).",
        found.affected.arm, words::seconds(found.warmup_s), found.affected.rounds,
        words::count(found.affected.of_rounds, "round"), found.affected.arm);
  }

  std::string operator()(const warning::RedoneTurns& found) const {
    return fmt::format(
        "The machine held up the runner in {} of {} of {}. That load is left out, and was made "
        "again.",
        found.affected.rounds, words::count(found.affected.of_rounds, "round"), found.affected.arm);
  }

  std::string operator()(const warning::BudgetSpent& found) const {
    return fmt::format(
        "The budget of {} was spent before all was settled. Raise budget (--budget).",
        words::seconds(found.budget_s));
  }

  std::string operator()(const warning::NoisyCpus& found) const {
    return fmt::format(
        "Other processes used up to {} of the server's CPUs in {} of {} of {}, which may make it "
        "look slower. Run again on a quiet machine.",
        words::percent(found.share), found.affected.rounds,
        words::count(found.affected.of_rounds, "round"), found.affected.arm);
  }

  std::string operator()(const warning::UnfinishedMessages& found) const {
    const auto [sent, lost, repeated, failed, undrained] = found.counts;
    std::vector<std::string> facts;
    if (lost > 0) facts.push_back("lost " + so_many(lost));
    if (failed > 0) facts.push_back("gave up " + so_many(failed) + " after retries");
    if (undrained > 0) {
      facts.push_back("still had " + so_many(undrained) + " waiting when the drain was cut off");
    }
    return fmt::format("Of {} messages, {} {}, so its end-to-end latency flatters it.",
                       so_many(sent), found.arm, words::list(facts));
  }

  std::string operator()(const warning::SpoiledRound& found) const {
    return fmt::format("A round of {} is left out: {}.", found.arm,
                       words::first_line(found.reason));
  }

  std::string operator()(const warning::GeneratorProblem& found) const {
    return fmt::format("For {}: {}", list_of(found.affected, " in {} of {} rounds"), found.problem);
  }

  std::string operator()(const warning::DifferentReplies& found) const {
    constexpr std::array<std::string_view, 4> parts = {
        "status {} against {}", "a body of {} bytes against {}",
        "the bodies have one length but different bytes", "content type '{}' against '{}'"};
    return fmt::format("{} and {} answer {} differently ({}), so they may not do the same work.",
                       found.arm, baseline, found.route,
                       fmt::format(fmt::runtime(parts.at(static_cast<std::size_t>(found.part))),
                                   found.value, found.baseline_value));
  }

  const std::string& baseline;
};

struct NoteWords {
  static std::string place(const std::optional<HostUse>& host) {
    return host ? fmt::format("{} ({})", host->name, words::count(host->cpus, "CPU"))
                : "this machine";
  }

  std::string operator()(const note::RanOn& found) const {
    return fmt::format("{} ran on {}.", words::list(found.arms), place(found.host));
  }

  std::string operator()(const note::BackendRanOn& found) const {
    return fmt::format("The backend ran on {}.", place(found.host));
  }

  std::string operator()(const note::ClockSkew& found) const {
    return fmt::format(
        "The load came from ranks. Their clocks' skew was at most {} (give or take {}), among {}.",
        words::microseconds(found.ranks.clock_skew_us),
        words::microseconds(found.ranks.clock_skew_error_us),
        words::count(found.ranks.count, "rank"));
  }

  std::string operator()(const note::Noticed& found) const {
    using enum note::Circumstance;
    switch (found.circumstance) {
      case several_hosts:
        return "Where arms ran on different hosts, their ratio compares the hosts too.";
      case cut_short:
        return fmt::format(
            "The run was cut short after {} of {} trials. The same command with --resume goes on.",
            results.trials.finished, results.trials.planned);
      case resumed:
        return "The run was resumed, so the arms of one round may have run far apart.";
      case shared_cpu:
        return "The servers shared their one CPU with the load generator.";
      case steal:
        return fmt::format("The hypervisor took {} of the CPU time, which adds noise.",
                           words::percent(*results.machine.steal_share));
      case not_release:
        break;
    }
    return "This is not the release build, so its speeds mean little.";
  }

  const Results& results;
};

std::vector<std::string> sentences_of(const auto& findings, const auto& wording) {
  std::vector<std::string> sentences;
  sentences.reserve(findings.size());
  for (const auto& finding : findings) sentences.push_back(std::visit(wording, finding));
  return sentences;
}

std::string recovery_sentence(const std::string& arm, const Recovery& recovery,
                              std::size_t rounds) {
  if (!recovery.seconds) return arm + " did not recover from the spike before the window ended.";
  const std::string when = recovery.seconds->mean < 1e-6
                               ? "as soon as the spike ended"
                               : words::seconds(recovery.seconds->mean) + " after the spike";
  if (recovery.recovered_rounds == rounds)
    return fmt::format("{} was back to normal {}.", arm, when);
  return fmt::format("{} was back to normal {} in {} of {} rounds, and not at all in the rest.",
                     arm, when, recovery.recovered_rounds, rounds);
}

std::string prediction_sentence(const std::string& arm, const ArmFigures& figures,
                                const Expectation& expected) {
  const auto mean_us = figures.metrics["mean_us"];
  return fmt::format("The steps allow {} at most {} ({}), and a request takes at least {}{}.", arm,
                     words::rate(expected.lowest.rps), ceiling_words(expected.lowest),
                     words::microseconds(expected.latency_us),
                     mean_us ? fmt::format("; measured: {} and {} on average",
                                           words::rate(figures.metrics["goodput_rps"]->mean),
                                           words::microseconds(mean_us->mean))
                             : "");
}

std::string objective_sentence(const Objective& objective) {
  const std::string nobody = objective.missed_by.size() == 2 ? "neither arm" : "no arm";
  const std::string missed = list_of(objective.missed_by, " (in {} of {} rounds)");
  return fmt::format("The objective {} is met by {}{}.", objective.text,
                     objective.met_by.empty() ? nobody : words::list(objective.met_by),
                     missed.empty() ? "" : "; " + missed + " missed it");
}

std::string crossover_sentence(const Crossover& found) {
  const auto standing = [](Verdict verdict) {
    if (verdict == Verdict::better) return "ahead of";
    if (verdict == Verdict::worse) return "behind";
    return verdict == Verdict::equivalent ? "level with" : "not clearly apart from";
  };
  std::vector<std::string> others;
  for (const auto& [key, value] : found.params) others.push_back(param_label(key, value));
  return fmt::format("The crossover lies between {} and {}{}: {} goes from {} {} to {} it.",
                     param_label(found.axis, found.from), to_string(found.to),
                     others.empty() ? "" : " (with " + words::list(others) + ")", found.arm,
                     standing(found.from_verdict), found.baseline, standing(found.to_verdict));
}

void word_point(PointResult& point, const PointPlan& plan, const ScenarioResult& scenario) {
  for (auto& [arm, figures] : point.arms) {
    if (auto& limit = figures.limit) limit->sentence = limit_sentence(arm, *limit, plan.load);
    if (auto& recovery = figures.recovery) {
      recovery->sentence = recovery_sentence(arm, *recovery, figures.rounds);
    }
    if (auto& prediction = figures.prediction) {
      prediction->sentence = prediction_sentence(arm, figures, plan.expectations.at(arm));
    }
    if (auto& messages = figures.messages) {
      messages->sentence = fmt::format(
          "Of {} messages, {} lost {} and repeated {}.", words::whole(messages->counts.sent), arm,
          so_many(messages->counts.lost), so_many(messages->counts.repeated));
    }
  }
  for (Comparison& comparison : point.comparisons)
    word_comparison(comparison, point, scenario.margin);
  if (point.objective) point.objective->sentence = objective_sentence(*point.objective);
  point.warnings = sentences_of(point.findings, WarningWords{scenario.arms.front().name});
}

const Comparison& comparison_of(const PointResult& point, const std::string& arm) {
  return *std::ranges::find(point.comparisons, arm, &Comparison::arm);
}

std::string highlight_sentence(const ScenarioResult& scenario, const Highlight& highlight) {
  const auto point = [&]() -> auto& { return scenario.points.at(highlight.index); };
  const auto arm = [&]() -> auto& { return point().arms.at(highlight.arm); };
  using enum Highlight::Topic;
  // clang-format off
  switch (highlight.topic) {
    case crossover: return scenario.crossovers.at(highlight.index).sentence;
    case objective: return point().objective->sentence;
    case comparison: return comparison_of(point(), highlight.arm).sentence;
    case routes: return routes_sentence(comparison_of(point(), highlight.arm));
    case limit: return arm().limit->sentence;
    case messages: return arm().messages->sentence;
    case recovery: return arm().recovery->sentence;
    case figure: break;
  }
  // clang-format on
  const Metric& metric = metric_named(scenario.metric);
  return fmt::format("{} has a {} of {}.", highlight.arm, metric.label,
                     words::figure(metric, arm().metrics[metric.key]->mean));
}

void word_scenario(ScenarioResult& scenario, const ScenarioPlan& plan) {
  for (std::size_t index = 0; index < scenario.points.size(); ++index) {
    word_point(scenario.points[index], plan.points[index], scenario);
  }
  for (Crossover& crossover : scenario.crossovers)
    crossover.sentence = crossover_sentence(crossover);
  for (Overall& overall : scenario.overall) {
    overall.text =
        overall.least_ratio
            ? fmt::format("{}× to {}× the {}", words::number(*overall.least_ratio),
                          words::number(*overall.most_ratio), metric_named(scenario.metric).label)
            : comparison_of(scenario.points[overall.point], overall.arm).text;
  }
  scenario.warnings = sentences_of(scenario.findings, WarningWords{scenario.arms.front().name});
  const PointResult* last = nullptr;
  for (const Highlight& highlight : scenario.highlights) {
    const bool has_point = highlight.topic != Highlight::Topic::crossover;
    const PointResult* point = has_point ? &scenario.points[highlight.index] : nullptr;
    const std::string sentence = highlight_sentence(scenario, highlight);
    scenario.summary.push_back(has_point && point != last ? at_point(*point, sentence) : sentence);
    last = point;
  }
}

}  // namespace

Results with_sentences(Results results, const Plan& plan) {
  for (std::size_t index = 0; index < results.scenarios.size(); ++index) {
    word_scenario(results.scenarios[index], plan.scenarios[index]);
  }
  results.notes = sentences_of(results.findings, NoteWords{results});
  if (results.gate) word_gate(*results.gate, results);
  return results;
}

std::string at_point(const PointResult& point, const std::string& sentence) {
  return point.label.empty() ? sentence : fmt::format("At {}: {}", point.label, sentence);
}

std::string describe(const Plan& plan, const Slot& slot) {
  const ScenarioPlan& scenario = plan.scenarios[slot.scenario];
  const std::string& label = scenario.points[slot.point].label;
  return fmt::format("{}{}{}, round {}{}, {}", scenario.name, label.empty() ? "" : ", ", label,
                     slot.round, scenario.budget_s ? "" : fmt::format(" of {}", scenario.rounds),
                     scenario.arms[slot.arm].name);
}

std::optional<std::string> reason_to_fail(const Results& results) {
  const std::optional<RunFailure> failure = failure_of(results);
  if (!failure) return std::nullopt;
  const std::string in_scenario = "in " + failure->scenario + ", ";
  using enum RunFailure::Kind;
  // clang-format off
  switch (failure->kind) {
    case gate: return "the gate failed";
    case trials: return words::count(results.trials.failed, "trial") + " failed";
    case all_skipped: return "every trial was skipped";
    case objective: return in_scenario + failure->arm + " missed the objective";
    case no_goodput: return in_scenario + "no request succeeded";
    case invalid: break;
  }
  // clang-format on
  return in_scenario + "a comparison is invalid";
}

}  // namespace tandem::runner
