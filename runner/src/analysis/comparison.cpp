#include "comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "../words.hpp"
#include "pairing.hpp"
#include "tandem/stats/interval.hpp"

namespace tandem::runner {
namespace {

constexpr std::size_t most_rounds_suggested = 1000;

/// Something other than the server set the figure, so the arm may truly be better.
bool held_back(const MetricTraits& metric, const Side& side) {
  const auto spoiled = [](const Measurement& m) { return !m.generator.valid; };
  if (side.rounds.mostly(spoiled) || side.rounds.mostly(&Measurement::capacity_is_lower_bound)) {
    return true;
  }
  const auto& limit = side.figures.limit;
  return metric.is_speed && limit &&
         (limit->kind == LimitKind::generator || limit->kind == LimitKind::backend ||
          limit->kind == LimitKind::machine);
}

/// The percentile would have been higher with a longer timeout.
bool at_timeout(const Setting& setting, const Side& side) {
  const spec::Metric metric = setting.scenario.metric;
  if (metric != spec::Metric::p50 && metric != spec::Metric::p99) return false;
  const double timeout_us = setting.point.load.timeout_s * 1e6;
  return std::ranges::any_of(side.rounds.values(traits_of(metric).figure),
                             [&](double latency_us) { return latency_us >= 0.999 * timeout_us; });
}

class Judge {
 public:
  Judge(const Setting& setting, const Side& baseline, const Side& arm)
      : setting_(setting), baseline_(baseline), arm_(arm) {}

  Comparison judge() {
    result_.rounds = pairing_.ratios.size();
    result_.rounds_without_ratio = pairing_.lost;
    if (pairing_.lost == 0 && !pairing_.ratios.empty()) measure_ratio();
    const std::optional<ErrorGap> gap = clear_error_gap(baseline_.rounds, arm_.rounds, margin());
    if (gap) result_.fails_more = gap->arm;

    if (baseline_.figures.skipped || arm_.figures.skipped) {
      judge_skipped();
    } else if (gap) {
      judge_by_errors(*gap);
    } else if (pairing_.lost > 0) {
      judge_lost_rounds();
    } else if (!result_.ratio) {
      judge_unmeasured();
    } else if (held_back(metric_, baseline_) && held_back(metric_, arm_)) {
      judge_held_back();
    } else {
      judge_ratio();
    }
    for (const Side* side : {&baseline_, &arm_}) {
      if (side->figures.limit) result_.why.push_back(side->figures.limit->sentence);
    }
    return result_;
  }

 private:
  void measure_ratio() {
    logarithms_ = stats::summarise_logarithms(pairing_.ratios);
    const stats::Interval interval = stats::geometric_interval(logarithms_, comparisons());
    result_.ratio = interval.mean;
    if (std::isfinite(interval.high)) {
      result_.low = interval.low;
      result_.high = interval.high;
    }
    find_bound();
    result_.text = ratio_words() + interval_words();
  }

  void find_bound() {
    const auto note = [&](bool applies, const Side& side, bool true_value_is_higher,
                          std::string_view cause) {
      if (!applies) return;
      ((&side == &arm_) == true_value_is_higher ? may_be_higher_ : may_be_lower_) = true;
      bound_causes_.push_back(fmt::format("{} {}", side.rounds.arm, cause));
    };
    for (const Side* side : {&baseline_, &arm_}) {
      note(held_back(metric_, *side), *side, metric_.more_is_better, "was not pushed to its limit");
      note(at_timeout(setting_, *side), *side, true, "reached the timeout");
    }
    if (may_be_higher_ != may_be_lower_)
      result_.bound = may_be_higher_ ? Bound::lower : Bound::upper;
  }

  void judge_skipped() {
    const Side& side = arm_.figures.skipped ? arm_ : baseline_;
    result_.text = "skipped";
    result_.sentence = fmt::format("{} was skipped: {}", side.rounds.arm, *side.figures.skipped);
  }

  void judge_unmeasured() {
    const auto spoiled = arm_.rounds.reason_for(Status::spoiled)
                             ? arm_.rounds.reason_for(Status::spoiled)
                             : baseline_.rounds.reason_for(Status::spoiled);
    std::string cause = "no round has finished for both";
    if (pairing_.rounds > 0) cause = fmt::format("the {} could not be measured", metric_.noun);
    if (spoiled) cause = words::first_line(*spoiled);
    if (pairing_.rounds > 0 || spoiled) result_.verdict = Verdict::invalid;
    result_.text = "not measured";
    result_.sentence =
        fmt::format("{} cannot be compared with {}: {}.", result_.arm, result_.baseline, cause);
  }

  void judge_by_errors(const ErrorGap& gap) {
    const std::string fact = pairing_.lost > 0
                                 ? lost_rounds_words()
                                 : fmt::format("{} fails {} of its requests, against {}", gap.arm,
                                               words::percent(gap.rate), words::percent(gap.other));
    result_.text = pairing_.lost > 0
                       ? lost_rounds_text()
                       : fmt::format("{} fails {}", gap.arm, words::percent(gap.rate));
    declare_loser(gap.arm, fact);
    if (!result_.ratio) return;
    result_.sentence += fmt::format(" That outweighs the {}, of which {} has {}{}.", metric_.noun,
                                    result_.arm, ratio_words(), interval_words());
  }

  void judge_lost_rounds() {
    result_.text = lost_rounds_text();
    if (pairing_.lost_by_arm == 0 || pairing_.lost_by_baseline == 0) {
      const std::string& loser = pairing_.lost_by_arm > 0 ? result_.arm : result_.baseline;
      result_.fails_more = loser;
      declare_loser(loser, lost_rounds_words());
      return;
    }
    result_.sentence = no_verdict(lost_rounds_words());
  }

  void declare_loser(const std::string& loser, const std::string& fact) {
    if (pairing_.rounds < least_rounds) {
      result_.rounds_needed = least_rounds;
      result_.sentence = no_verdict(fact) + " But " + too_few_rounds();
      return;
    }
    result_.verdict = loser == result_.arm ? Verdict::worse : Verdict::better;
    result_.sentence = fmt::format("{} is {} than {}: {}.", result_.arm, name_of(result_.verdict),
                                   result_.baseline, fact);
  }

  void judge_held_back() {
    result_.verdict = Verdict::invalid;
    result_.sentence = fmt::format(
        "Neither {} nor {} was pushed to its limit, so their ratio says nothing about the servers.",
        result_.arm, result_.baseline);
  }

  void judge_ratio() {
    result_.verdict = verdict_with(logarithms_.count);
    const std::string figures =
        fmt::format("{} the {}{}, {} against {}", ratio_words(), metric_.noun, interval_words(),
                    mean_words(arm_), mean_words(baseline_));
    if (result_.verdict == Verdict::equivalent) {
      result_.sentence = fmt::format("{} is equivalent to {}, within {}: it has {}.", result_.arm,
                                     result_.baseline, words::percent(margin()), figures);
    } else if (result_.verdict == Verdict::inconclusive) {
      result_.rounds_needed = rounds_needed();
      result_.sentence = no_verdict("it has " + figures) + ' ' + what_would_settle_it();
    } else {
      result_.sentence = fmt::format("{} is {} than {}: it has {}.", result_.arm,
                                     name_of(result_.verdict), result_.baseline, figures);
    }
    if (!bound_causes_.empty()) {
      result_.sentence += fmt::format(" The figures are bounds: {}.", words::list(bound_causes_));
    }
  }

  /// The verdict that so many rounds would give, with the mean and the scatter of those run.
  Verdict verdict_with(std::size_t rounds) const {
    if (rounds < least_rounds) return Verdict::inconclusive;
    const stats::Interval interval =
        stats::geometric_interval({rounds, logarithms_.mean, logarithms_.deviation}, comparisons());
    if (interval.low >= 1 - margin() && interval.high <= 1 + margin()) {
      return may_be_higher_ || may_be_lower_ ? Verdict::inconclusive : Verdict::equivalent;
    }
    const bool higher = interval.low > 1;
    if (interval.contains(1) || (higher ? may_be_lower_ : may_be_higher_)) {
      return Verdict::inconclusive;
    }
    return higher == metric_.more_is_better ? Verdict::better : Verdict::worse;
  }

  std::optional<std::size_t> rounds_needed() const {
    if (logarithms_.count < least_rounds) return least_rounds;
    for (std::size_t rounds = logarithms_.count + 1; rounds <= most_rounds_suggested; ++rounds) {
      if (verdict_with(rounds) != Verdict::inconclusive) return rounds;
    }
    return std::nullopt;
  }

  std::string what_would_settle_it() const {
    if (logarithms_.count < least_rounds) return "But " + too_few_rounds();
    std::string advice =
        result_.rounds_needed
            ? fmt::format("About {} rounds would probably settle it.", *result_.rounds_needed)
            : "More rounds would not settle it.";
    if (!bound_causes_.empty() || !result_.high) return advice;
    const double reach = std::max(*result_.high - 1, 1 - *result_.low);
    return fmt::format("It differs by at most {}. {}", words::percent(reach), advice);
  }

  std::string no_verdict(const std::string& fact) const {
    return fmt::format("No verdict on {} against {}: {}.", result_.arm, result_.baseline, fact);
  }

  static std::string too_few_rounds() {
    return fmt::format("fewer than {} rounds name no winner.", least_rounds);
  }

  std::string lost_rounds_text() const {
    return fmt::format("no ratio in {} of {}", pairing_.lost,
                       words::count(pairing_.rounds, "round"));
  }

  std::string lost_rounds_words() const {
    std::vector<std::string> parts;
    const auto add = [&](const Side& side, std::size_t lost) {
      if (lost == 0) return;
      const auto failure = side.rounds.reason_for(Status::failed);
      const bool search = setting_.scenario.metric == spec::Metric::capacity;
      const std::string_view otherwise = search ? "met the objective at no rate" : "had no goodput";
      parts.push_back(
          fmt::format("{} {} in {} of {}{}", side.rounds.arm, failure ? "failed" : otherwise, lost,
                      words::count(pairing_.rounds, "round"),
                      failure ? fmt::format(" ({})", words::first_line(*failure)) : ""));
    };
    add(baseline_, pairing_.lost_by_baseline);
    add(arm_, pairing_.lost_by_arm);
    return words::list(parts);
  }

  std::string ratio_words() const {
    const std::string_view bound = result_.bound == Bound::lower ? "at least " : "at most ";
    return fmt::format("{}{}×", result_.bound ? bound : "", words::number(*result_.ratio));
  }

  std::string interval_words() const {
    if (!result_.low) return "";
    return fmt::format(" ({} to {})", words::number(*result_.low), words::number(*result_.high));
  }

  std::string mean_words(const Side& side) const {
    return metric_.in_words((side.figures.*metric_.estimate)->mean);
  }

  double margin() const { return setting_.scenario.margin; }
  std::size_t comparisons() const {
    return setting_.scenario.points.size() * (setting_.scenario.arms.size() - 1);
  }

  const Setting& setting_;
  const Side& baseline_;
  const Side& arm_;
  const MetricTraits& metric_ = traits_of(setting_.scenario.metric);
  Pairing pairing_ = pair_rounds(baseline_.rounds, arm_.rounds, metric_.figure);
  Comparison result_{baseline_.rounds.arm, arm_.rounds.arm, setting_.scenario.metric};
  stats::Summary logarithms_;
  bool may_be_higher_ = false;  ///< The true ratio, than the measured one.
  bool may_be_lower_ = false;
  std::vector<std::string> bound_causes_;
};

}  // namespace

Comparison compare(const Setting& setting, const Side& baseline, const Side& arm) {
  return Judge(setting, baseline, arm).judge();
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 5> names = {"better", "worse", "equivalent",
                                                     "inconclusive", "invalid"};
  return names.at(static_cast<std::size_t>(verdict));
}

}  // namespace tandem::runner
