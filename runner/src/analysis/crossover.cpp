#include "crossover.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../words.hpp"
#include "comparison.hpp"

namespace tandem::runner {
namespace {

using Params = std::map<std::string, ParamValue>;

struct Stop {
  double position = 0;
  ParamValue value;
  Verdict verdict = Verdict::inconclusive;
};

bool names_a_winner(Verdict verdict) {
  return verdict == Verdict::better || verdict == Verdict::worse;
}

std::string_view standing(Verdict verdict) {
  if (verdict == Verdict::better) return "ahead of";
  if (verdict == Verdict::worse) return "behind";
  return verdict == Verdict::equivalent ? "level with" : "not clearly apart from";
}

/// The judged points along `axis`, for each setting of the other axes.
std::map<Params, std::vector<Stop>> lines_along(const ScenarioResult& scenario, const Axis& axis,
                                                std::size_t index) {
  std::map<Params, std::vector<Stop>> lines;
  for (const PointResult& point : scenario.points) {
    const Comparison& comparison = point.comparisons[index];
    const bool judged = names_a_winner(comparison.verdict) || comparison.rounds >= least_rounds;
    if (!judged || comparison.verdict == Verdict::invalid) continue;
    Params others = point.params;
    const ParamValue value = others.extract(axis.key).mapped();
    const auto place = std::ranges::find(axis.values, value) - axis.values.begin();
    lines[others].push_back(
        {axis.numbers->at(static_cast<std::size_t>(place)), value, comparison.verdict});
  }
  return lines;
}

/// An open point between two settled ones only widens the range in which the change lies.
std::vector<Stop> without_inner_doubts(std::vector<Stop> stops) {
  std::ranges::sort(stops, {}, &Stop::position);
  const auto settled = [](const Stop& stop) { return stop.verdict != Verdict::inconclusive; };
  const auto first = std::ranges::find_if(stops, settled);
  if (first == stops.end()) return {};
  const auto last = std::find_if(stops.rbegin(), stops.rend(), settled).base();
  stops.erase(std::remove_if(first, last, std::not_fn(settled)), last);
  return stops;
}

std::string with_others(const Params& others) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : others) {
    parts.push_back(fmt::format("{} = {}", words::short_key(key), words::value(value)));
  }
  return parts.empty() ? "" : fmt::format(" (with {})", words::list(parts));
}

}  // namespace

std::vector<Crossover> find_crossovers(const ScenarioResult& scenario, std::size_t comparison) {
  const std::string& baseline = scenario.arms.front().name;
  const std::string& arm = scenario.arms[comparison + 1].name;
  std::vector<Crossover> found;
  for (const Axis& axis : scenario.axes) {
    if (!axis.numbers) continue;
    for (const auto& [others, line] : lines_along(scenario, axis, comparison)) {
      const std::vector<Stop> stops = without_inner_doubts(line);
      for (std::size_t next = 1; next < stops.size(); ++next) {
        const Stop& from = stops[next - 1];
        const Stop& to = stops[next];
        if (from.verdict == to.verdict) continue;
        if (!names_a_winner(from.verdict) && !names_a_winner(to.verdict)) continue;
        const std::string sentence = fmt::format(
            "The crossover lies between {} = {} and {}{}: {} goes from {} {} to {} it.",
            words::short_key(axis.key), words::value(from.value), words::value(to.value),
            with_others(others), arm, standing(from.verdict), baseline, standing(to.verdict));
        found.push_back({arm, baseline, axis.key, from.value, to.value, sentence});
      }
    }
  }
  return found;
}

}  // namespace tandem::runner
