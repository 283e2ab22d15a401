#include <algorithm>

#include "parts.hpp"
#include "tandem/stats/histogram.hpp"

namespace tandem::runner {
namespace {

/// The histogram of all the rounds. `buckets_of` gives null for one that has none.
stats::Histogram pooled(const Rounds& rounds,
                        const std::function<const Buckets*(const Measurement&)>& buckets_of) {
  stats::Histogram all;
  for (const Measurement* measurement : rounds.measurements()) {
    const Buckets* buckets = buckets_of(*measurement);
    if (buckets == nullptr) continue;
    for (const auto& [nanoseconds, count] : *buckets) {
      if (count > 0) all.record(std::chrono::nanoseconds(nanoseconds), count);
    }
  }
  return all;
}

stats::Histogram pooled(const Rounds& rounds, std::string_view name) {
  return pooled(rounds, [name = std::string(name)](const Measurement& m) -> const Buckets* {
    if (name == "latency") return &m.latency_buckets;
    return m.histograms && m.histograms->contains(name) ? &m.histograms->at(name) : nullptr;
  });
}

double percentile_us(const stats::Histogram& histogram, double percent) {
  return std::chrono::duration<double, std::micro>(histogram.percentile(percent)).count();
}

std::optional<Estimate> estimate_over(const Rounds& rounds, const Metric& metric,
                                      const Figure& figure, const stats::Histogram& all) {
  const std::vector<double> values = rounds.values(figure);
  if (metric.needs_every_round && values.size() < rounds.measurements().size()) return std::nullopt;
  std::optional<Estimate> estimate = estimate_of(values);
  if (estimate && metric.percentile > 0 && !all.empty()) {
    // The rounds' own percentiles tell only how far it may be off.
    const double reach = estimate->high.value_or(0) - estimate->mean;
    estimate->mean = percentile_us(all, metric.percentile);
    if (estimate->high)
      estimate = {estimate->mean, std::max(0.0, estimate->mean - reach), estimate->mean + reach};
  }
  if (metric.unit == Metric::Unit::share && estimate && estimate->high > 1) estimate->high = 1;
  return estimate;
}

void add_percentiles(ArmFigures& figures, const Rounds& rounds) {
  const stats::Histogram all = pooled(rounds, "latency");
  figures.samples = all.count();
  if (all.empty()) return;
  for (const double percent :
       {0.,  10., 20., 30., 40.,   50.,  60.,  70.,  75.,  80.,   85.,   90.,  92.5,
        95., 97., 98., 99., 99.25, 99.5, 99.7, 99.8, 99.9, 99.95, 99.98, 99.99}) {
    figures.percentiles.push_back({percent, percentile_us(all, percent)});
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
    RouteFigures& route = routes.emplace_back(RouteFigures{mix[index].name});
    route.alone_us = rounds.mean([&](const Measurement& m) { return m.routes.at(index).alone_us; });
    const stats::Histogram all = pooled(rounds, [&](const Measurement& m) {
      const auto& buckets = m.routes.at(index).latency_buckets;
      return buckets ? &*buckets : nullptr;
    });
    for (const Metric& metric : all_metrics()) {
      if (metric.of_traffic == nullptr) continue;
      route.metrics[metric.key] = estimate_over(
          rounds, metric,
          [&](const Measurement& m) { return metric.of_traffic(m.routes.at(index).traffic); }, all);
    }
  }
  return routes;
}

}  // namespace

ArmFigures figures_of(const PointContext& context, const Rounds& rounds) {
  ArmFigures figures;
  figures.rounds = rounds.measurements().size();
  figures.skipped = rounds.reason_for(Status::skipped);
  for (const auto& [round, outcome] : rounds.outcomes) {
    if (outcome->status == Status::failed || outcome->status == Status::spoiled) {
      figures.failures.push_back({round, outcome->reason});
    }
  }
  for (const Metric& metric : all_metrics()) {
    figures.metrics[metric.key] =
        estimate_over(rounds, metric, metric, pooled(rounds, metric.histogram));
  }
  if (figures.rounds == 0) return figures;
  const Measurement& last = *rounds.measurements().back();
  figures.warmup_s = rounds.mean(&Measurement::warmup_s);
  if (const auto steady = rounds.mean(&Measurement::steady)) figures.steady = *steady > 0.5;
  add_percentiles(figures, rounds);
  if (last.messages) figures.messages = {rounds.message_counts(), last.messages->backlog};
  figures.timeline = mean_timeline(rounds);
  figures.routes = route_figures(rounds);
  figures.slow_clients = last.slow_clients;
  figures.recovery = recovery_of(context, rounds);
  figures.limit = limit_of(context, rounds);
  if (const Expectation* expected = context.point.expectation_of(rounds.arm)) {
    figures.prediction = {expected->lowest.rps, expected->latency_us};
  }
  return figures;
}

}  // namespace tandem::runner
