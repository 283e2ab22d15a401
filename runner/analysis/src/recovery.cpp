#include <algorithm>

#include "parts.hpp"

namespace tandem::runner {
namespace {

/// One good interval may be luck; demanding all that follow would let any later hiccup decide.
constexpr std::ptrdiff_t healthy_intervals_needed = 3;
constexpr double rounding_s = 1e-6;

struct Health {
  double p50_us = 0;
  double error_share = 0;
};

double error_share_of(const Moment& moment) {
  return moment.errors_per_s / (moment.errors_per_s + moment.goodput_rps);
}

/// That of the median interval before the spike.
std::optional<Health> health_before(const std::vector<Moment>& timeline, const Spike& spike) {
  std::vector<Health> before;
  for (const Moment& moment : timeline) {
    if (moment.t_s <= spike.start_s + rounding_s && moment.goodput_rps > 0 && moment.p50_us) {
      before.push_back({*moment.p50_us, error_share_of(moment)});
    }
  }
  if (before.empty()) return std::nullopt;
  std::ranges::sort(before, {}, &Health::p50_us);
  return before[before.size() / 2];
}

std::optional<double> seconds_to_recover(const std::vector<Moment>& timeline, const Spike& spike) {
  const std::optional<Health> usual = health_before(timeline, spike);
  if (!usual) return std::nullopt;
  const auto healthy = [&](const Moment& moment) {
    return moment.goodput_rps > 0 && moment.p50_us <= 1.5 * usual->p50_us + 1000 &&
           error_share_of(moment) <= 2 * usual->error_share + 0.01;
  };
  for (auto moment = timeline.begin() + 1; moment != timeline.end(); ++moment) {
    const auto run = std::min(healthy_intervals_needed, timeline.end() - moment);
    if (moment->t_s > spike.end_s + rounding_s && std::all_of(moment, moment + run, healthy)) {
      return std::max(0.0, (moment - 1)->t_s - spike.end_s);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Recovery> recovery_of(const PointContext& context, const Rounds& rounds) {
  const std::optional<Spike>& spike = context.point.load.spike;
  if (!spike) return std::nullopt;
  const std::vector<double> seconds =
      rounds.values([&](const Measurement& m) { return seconds_to_recover(m.timeline, *spike); });
  return Recovery{estimate_of(seconds), seconds.size(), spike->start_s, spike->end_s};
}

}  // namespace tandem::runner
