#include "figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../words.hpp"
#include "limit.hpp"
#include "messages.hpp"
#include "recovery.hpp"
#include "tandem/stats/histogram.hpp"

namespace tandem::runner {
namespace {

std::optional<Estimate> share_estimate(const std::vector<double>& shares) {
  std::optional<Estimate> estimate = estimate_of(shares);
  if (estimate && estimate->high) estimate->high = std::min(1.0, *estimate->high);
  return estimate;
}

Figure cpu_us_per_reply(double process::Usage::* part) {
  return [part](const Measurement& m) -> std::optional<double> {
    if (!m.cpu_cores()) return std::nullopt;
    return per_reply(m, (*m.server).*part / m.server->seconds * 1e6);
  };
}

std::optional<double> switches_per_reply(const Measurement& m) {
  if (m.counters) return per_reply(m, m.counters->context_switches_per_s);
  if (!m.cpu_cores() || !m.server->context_switches) return std::nullopt;
  return per_reply(m, static_cast<double>(*m.server->context_switches) / m.server->seconds);
}

std::optional<double> peak_threads(const Measurement& m) {
  return m.server ? std::optional(static_cast<double>(m.server->peak_threads)) : std::nullopt;
}

std::optional<double> queue_wait_us(const Measurement& m) {
  if (!m.counters || !m.counters->workers) return std::nullopt;
  const PoolUse& workers = *m.counters->workers;
  if (workers.leases_per_s <= 0) return std::nullopt;
  return workers.waiting / workers.leases_per_s * 1e6;
}

void add_estimates(ArmFigures& figures, const Rounds& rounds) {
  using M = const Measurement&;
  const auto estimate = [&](const Figure& figure) { return estimate_of(rounds.values(figure)); };
  for (std::size_t metric = 0; metric < spec::metric_names.size(); ++metric) {
    const MetricTraits& traits = traits_of(static_cast<spec::Metric>(metric));
    figures.*traits.estimate = estimate(traits.figure);
  }
  figures.mean_us = estimate([](M m) { return m.traffic.mean_us; });
  figures.error_rate = share_estimate(rounds.values([](M m) { return m.traffic.error_rate(); }));
  figures.cpu_user_us_per_request = estimate(cpu_us_per_reply(&process::Usage::user_seconds));
  figures.cpu_kernel_us_per_request = estimate(cpu_us_per_reply(&process::Usage::kernel_seconds));
  figures.cpu_cores = estimate(&Measurement::cpu_cores);
  figures.threads = estimate(peak_threads);
  figures.context_switches_per_request = estimate(switches_per_reply);
  figures.queue_wait_us = estimate(queue_wait_us);
  figures.loop_lag_us = estimate(loop_lag_us);
  figures.first_byte_p99_us = estimate(&Measurement::first_byte_p99_us);
  figures.event_gap_p99_us = estimate(&Measurement::event_gap_p99_us);
  figures.handshake_p50_us = estimate(&Measurement::handshake_p50_us);
}

void add_percentiles(ArmFigures& figures, const Rounds& rounds) {
  stats::Histogram all;
  for (const Measurement* measurement : rounds.measurements()) {
    for (const auto& [nanoseconds, count] : measurement->latency_buckets) {
      if (count > 0) all.record(spec::Duration(nanoseconds), count);
    }
  }
  figures.samples = all.count();
  if (all.empty()) return;
  for (const double percent :
       {0.,  10., 20., 30., 40.,   50.,  60.,  70.,  75.,  80.,   85.,   90.,  92.5,
        95., 97., 98., 99., 99.25, 99.5, 99.7, 99.8, 99.9, 99.95, 99.98, 99.99}) {
    const auto latency = std::chrono::duration<double, std::micro>(all.percentile(percent));
    figures.percentiles.push_back({percent, latency.count()});
  }
}

/// As long as the shortest round's: a number of requests takes a different time in each.
std::vector<Moment> mean_timeline(const Rounds& rounds) {
  std::size_t length = SIZE_MAX;
  for (const Measurement* m : rounds.measurements()) length = std::min(length, m->timeline.size());
  std::vector<Moment> timeline(length);
  for (std::size_t index = 0; index < length; ++index) {
    const auto mean = [&](auto Moment::* member) {
      return rounds.mean([&](const Measurement& m) { return m.timeline[index].*member; });
    };
    timeline[index] = {*mean(&Moment::t_s), *mean(&Moment::goodput_rps),
                       *mean(&Moment::errors_per_s), mean(&Moment::p50_us), mean(&Moment::p99_us)};
  }
  return timeline;
}

std::vector<RouteFigures> route_figures(const Rounds& rounds) {
  const std::vector<RouteTraffic>& mix = rounds.measurements().front()->routes;
  std::vector<RouteFigures> routes;
  for (std::size_t index = 0; mix.size() > 1 && index < mix.size(); ++index) {
    const auto values = [&](const std::function<std::optional<double>(const Traffic&)>& figure) {
      return rounds.values(
          [&](const Measurement& m) { return figure(m.routes.at(index).traffic); });
    };
    routes.push_back({mix[index].name, estimate_of(values(&Traffic::goodput_rps)),
                      estimate_of(values(&Traffic::p50_us)), estimate_of(values(&Traffic::p99_us)),
                      share_estimate(values(&Traffic::error_rate))});
  }
  return routes;
}

std::optional<Prediction> prediction_of(const Setting& setting, const std::string& arm,
                                        const ArmFigures& figures) {
  const auto found = setting.point.expectations.find(arm);
  if (found == setting.point.expectations.end()) return std::nullopt;
  const double latency_us = found->second.latency_us;
  const Ceiling& lowest = found->second.lowest;
  std::string sentence =
      fmt::format("The steps allow {} at most {} ({}), and a request takes at least {}", arm,
                  words::rate(lowest.rps), lowest.cause, words::microseconds(latency_us));
  if (figures.mean_us) {
    sentence +=
        fmt::format("; measured: {} and {} on average", words::rate(figures.goodput_rps->mean),
                    words::microseconds(figures.mean_us->mean));
  }
  return Prediction{lowest.rps, latency_us, sentence + "."};
}

}  // namespace

ArmFigures figures_of(const Setting& setting, const Rounds& rounds) {
  ArmFigures figures;
  figures.rounds = rounds.measurements().size();
  figures.skipped = rounds.reason_for(Status::skipped);
  for (const auto& [round, outcome] : rounds.outcomes) {
    if (outcome->status == Status::failed || outcome->status == Status::spoiled) {
      figures.failures.push_back({round, outcome->reason});
    }
  }
  if (figures.rounds == 0) return figures;
  add_estimates(figures, rounds);
  add_percentiles(figures, rounds);
  add_message_figures(figures, rounds);
  figures.timeline = mean_timeline(rounds);
  figures.routes = route_figures(rounds);
  figures.slow_clients = rounds.measurements().back()->slow_clients;
  figures.recovery = recovery_of(setting, rounds);
  figures.limit = limit_of(setting, rounds);
  figures.prediction = prediction_of(setting, rounds.arm, figures);
  return figures;
}

}  // namespace tandem::runner
