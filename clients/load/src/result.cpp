#include "tandem/load/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "clock.hpp"

namespace tandem::load {
namespace {

std::optional<double> measure_for(const spec::SloTerm& term, const Figures& figures) {
  using Figure = spec::SloTerm::Figure;
  if (term.figure == Figure::errors) {
    return figures.requests.scheduled == 0 ? std::nullopt
                                           : std::optional(figures.requests.error_rate());
  }
  const stats::Histogram& latency = figures.latency;
  if (latency.empty()) return std::nullopt;
  return (term.figure == Figure::mean ? latency.mean() : latency.percentile(term.percent)).count();
}

}  // namespace

double Requests::error_rate() const {
  return scheduled == 0 ? 0 : static_cast<double>(failed()) / static_cast<double>(scheduled);
}

std::string_view name_of(Limit limit) {
  constexpr std::array<std::string_view, 6> names = {"none",       "cpu",         "lateness",
                                                     "open_files", "local_ports", "lost_rank"};
  return names.at(static_cast<std::size_t>(limit));
}

ClockSkew clock_skew_of(const std::vector<Rank>& ranks) {
  const auto [behind, ahead] = std::ranges::minmax_element(ranks, {}, &Rank::clock_offset);
  return {ahead->clock_offset - behind->clock_offset,
          2 * std::ranges::max(ranks, {}, &Rank::clock_error).clock_error};
}

void set_goodputs(Result& result) {
  if (result.duration <= Duration::zero()) return;
  const auto set = [seconds = in_seconds(result.duration)](Figures& figures) {
    figures.goodput_rps = static_cast<double>(figures.ok_in_window) / seconds;
  };
  set(result);
  for (RouteResult& route : result.routes) set(route);
  if (result.slow_clients) set(*result.slow_clients);
}

void note_short_window(Result& result) {
  const Duration least = result.quickest.value_or(Duration::zero());
  if (result.duration >= 20 * least) return;
  result.problems.push_back(
      fmt::format("The window of {} is too short for a rate, as the quickest reply took {}: "
                  "measure for at least {}.",
                  spec::format_duration(result.duration), spec::format_duration(least),
                  spec::format_duration(25 * least)));
}

SloOutcome check_slo(const spec::Slo& slo, const Figures& figures) {
  SloOutcome outcome{.met = true};
  for (const spec::SloTerm& term : slo.terms) {
    const std::optional<double> measured = measure_for(term, figures);
    const bool met = measured && term.admits(*measured);
    outcome.terms.push_back({term, measured, met});
    outcome.met = outcome.met && met;
  }
  return outcome;
}

}  // namespace tandem::load
