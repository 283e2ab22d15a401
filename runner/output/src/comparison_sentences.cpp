#include <algorithm>
#include <ranges>

#include "sentences.hpp"

namespace tandem::runner {
namespace {

struct ComparisonWords {
  std::string text() const {
    // clang-format off
    switch (of.basis) {
      case Basis::skipped: return "skipped";
      case Basis::unmeasured: return "not measured";
      case Basis::failing_route: return "a route fails in both";
      case Basis::errors: return *of.fails_more + " fails " + words::percent(loser().failure_share);
      case Basis::lost_rounds: return "no ratio in " + of_rounds(of.rounds_without_ratio);
      case Basis::held_back:
      case Basis::ratio: break;
    }
    // clang-format on
    return ratio() + interval();
  }

  std::string sentence() const {
    switch (of.basis) {
      case Basis::skipped: {
        const std::string& arm = point.arms.at(of.arm).skipped ? of.arm : of.baseline;
        return fmt::format("{} was skipped: {}", arm, *point.arms.at(arm).skipped);
      }
      case Basis::unmeasured:
        return fmt::format("{} cannot be compared with {}: {}.", of.arm, of.baseline, obstacle());
      case Basis::errors:
        return verdict_on(fmt::format(
                   "{} fails {} of its requests, against {}", *of.fails_more,
                   words::percent(loser().failure_share),
                   words::percent(of.sides[loser().arm == of.arm ? 0 : 1].failure_share))) +
               (of.ratio ? fmt::format(" That outweighs the {}, of which {} has {}{}.",
                                       metric.label, of.arm, ratio(), interval())
                         : "");
      case Basis::failing_route:
        return fmt::format("{} cannot be compared with {}: {} fails in both. Check that request.",
                           of.arm, of.baseline, *of.failing_route);
      case Basis::lost_rounds:
        return verdict_on(lost_rounds());
      case Basis::held_back:
        return fmt::format(
            "Neither {} nor {} was pushed to its limit, so their ratio says nothing about the "
            "servers.",
            of.arm, of.baseline);
      case Basis::ratio:
        break;
    }
    std::string said =
        verdict_on(fmt::format("it has {} the {}{}, {} against {}", ratio(), metric.label,
                               interval(), mean(of.arm), mean(of.baseline)));
    if (bounds().empty()) return said;
    return fmt::format("{} The figures are bounds: {}.", said, words::list(bounds()));
  }

  std::string verdict_on(const std::string& fact) const {
    if (of.verdict == Verdict::equivalent) {
      return fmt::format("{} is equivalent to {}, within {}: {}.", of.arm, of.baseline,
                         words::percent(margin), fact);
    }
    if (of.verdict != Verdict::inconclusive) {
      return fmt::format("{} is {} than {}: {}.", of.arm, name_of(of.verdict), of.baseline, fact);
    }
    return fmt::format("No verdict on {} against {}: {}.{}", of.arm, of.baseline, fact, advice());
  }

  /// What would settle it.
  std::string advice() const {
    const bool on_ratio = of.basis == Basis::ratio;
    if (on_ratio ? of.rounds < least_rounds : of.fails_more.has_value()) {
      return fmt::format(" But fewer than {} rounds name no winner.", least_rounds);
    }
    if (!on_ratio) return "";
    std::string rounds =
        of.rounds_needed
            ? fmt::format(" About {} rounds would probably settle it.", *of.rounds_needed)
            : " More rounds would not settle it.";
    if (!bounds().empty() || !of.high) return rounds;
    return fmt::format(" It differs by at most {}.{}",
                       words::percent(std::max(*of.high - 1, 1 - *of.low)), rounds);
  }

  std::string obstacle() const {
    for (const Side& side : {of.sides[1], of.sides[0]}) {
      if (side.spoiled) return std::string(words::first_line(*side.spoiled));
    }
    if (of.rounds_paired == 0) return "no round has finished for both";
    return fmt::format("the {} could not be measured", metric.label);
  }

  std::string lost_rounds() const {
    const std::string_view otherwise =
        of.metric == "capacity" ? "met the objective at no rate" : "had no goodput";
    std::vector<std::string> parts;
    for (const Side& side : of.sides) {
      if (side.lost_rounds == 0) continue;
      parts.push_back(
          fmt::format("{} {} in {}{}", side.arm, side.failed ? "failed" : otherwise,
                      of_rounds(side.lost_rounds),
                      side.failed ? fmt::format(" ({})", words::first_line(*side.failed)) : ""));
    }
    return words::list(parts);
  }

  std::vector<std::string> bounds() const {
    std::vector<std::string> causes;
    for (const Side& side : of.sides) {
      if (side.held_back) causes.push_back(side.arm + " was not pushed to its limit");
      if (side.at_timeout) causes.push_back(side.arm + " reached the timeout");
    }
    return causes;
  }

  std::string ratio() const {
    const std::string_view bound = of.bound == Bound::lower ? "at least " : "at most ";
    return fmt::format("{}{}×", of.bound ? bound : "", words::number(*of.ratio));
  }
  std::string interval() const {
    return of.low ? fmt::format(" ({} to {})", words::number(*of.low), words::number(*of.high))
                  : "";
  }
  std::string mean(const std::string& arm) const {
    return words::figure(metric, point.arms.at(arm).metrics[metric.key]->mean);
  }
  std::string of_rounds(std::size_t some) const {
    return fmt::format("{} of {}", some, words::count(of.rounds_paired, "round"));
  }
  const Side& loser() const { return of.sides[of.fails_more == of.arm ? 1 : 0]; }

  const Comparison& of;
  const PointResult& point;
  double margin = 0;
  const Metric& metric = metric_named(of.metric);
};

}  // namespace

void word_comparison(Comparison& comparison, const PointResult& point, double margin) {
  const ComparisonWords words{comparison, point, margin};
  comparison.text = words.text();
  comparison.sentence = words.sentence();
  for (RouteComparison& route : comparison.routes) route.text = ratio_words(route);
  for (const Side& side : comparison.sides) {
    if (const auto& limit = point.arms.at(side.arm).limit)
      comparison.why.push_back(limit->sentence);
  }
}

std::string routes_sentence(const Comparison& comparison) {
  constexpr std::size_t most_named = 5;
  std::vector<RouteComparison> routes = comparison.routes;
  std::erase_if(routes, [](auto& one) {
    return one.verdict != Verdict::worse && one.verdict != Verdict::better;
  });
  std::ranges::stable_sort(routes, std::greater(), &RouteComparison::ratio);
  std::vector<std::string> parts;
  for (const RouteComparison& route : routes | std::views::take(most_named)) {
    parts.push_back(fmt::format("{} for {}", route.text, route.name));
  }
  if (routes.size() > most_named)
    parts.push_back("another for " + words::count(routes.size() - most_named, "more route"));
  return fmt::format("With one user at a time, {} takes this much of the time of {}: {}.",
                     comparison.arm, comparison.baseline, words::list(parts));
}

}  // namespace tandem::runner
