#include "measurement.hpp"

namespace tandem::runner {
namespace {

std::optional<double> us_if(bool known, spec::Duration duration) {
  const double microseconds = std::chrono::duration<double, std::micro>(duration).count();
  return known ? std::optional(microseconds) : std::nullopt;
}

std::optional<double> percentile_us(const stats::Histogram& histogram, double percent) {
  return us_if(!histogram.empty(), histogram.percentile(percent));
}

Traffic traffic_of(const load::Figures& figures) {
  const load::Requests& requests = figures.requests;
  Traffic traffic{.scheduled = requests.scheduled,
                  .failures = {{"bad_status", requests.bad_status},
                               {"bad_body", requests.bad_body},
                               {"io_error", requests.io_error},
                               {"timeout", requests.timeout},
                               {"unsent", requests.unsent}},
                  .goodput_rps = figures.goodput_rps,
                  .mean_us = us_if(!figures.latency.empty(), figures.latency.mean()),
                  .p50_us = percentile_us(figures.latency, 50),
                  .p99_us = percentile_us(figures.latency, 99)};
  std::erase_if(traffic.failures, [](const auto& entry) { return entry.second == 0; });
  return traffic;
}

Moment moment_of(const load::Interval& interval) {
  using Length = std::chrono::duration<double>;
  const double seconds = Length(interval.length).count();
  const bool sampled = interval.max.count() > 0;
  return {Length(interval.start + interval.length).count(),
          static_cast<double>(interval.ok) / seconds,
          static_cast<double>(interval.errors) / seconds, us_if(sampled, interval.p50),
          us_if(sampled, interval.p99)};
}

GeneratorUse generator_use_of(const load::Result& result, const spec::Redactor& redactor) {
  GeneratorUse use{result.generator.limit, result.generator.cpu_share, result.valid,
                   result.generator.waited_for_connection};
  for (const std::string& problem : result.problems) {
    use.problems.push_back(presentable(problem, redactor));
  }
  return use;
}

RouteTraffic route_traffic_of(const load::RouteResult& route, bool in_mix,
                              const spec::Redactor& redactor) {
  RouteTraffic traffic{presentable(route.name, redactor), traffic_of(route), route.sample,
                       route.background, route.replies};
  for (ReplyCount& kind : *traffic.replies) kind.type = presentable(kind.type, redactor);
  if (in_mix) traffic.latency_buckets = buckets_of(route.latency);
  if (route.sample)
    traffic.sample->content_type = presentable(route.sample->content_type, redactor);
  return traffic;
}

}  // namespace

void add_load_result(Measurement& measurement, const load::Result& result,
                     const spec::Redactor& redactor) {
  measurement.window_s = std::chrono::duration<double>(result.duration).count();
  measurement.traffic = traffic_of(result);
  if (result.quickest) measurement.least_latency_us = us_if(true, *result.quickest);
  measurement.generator = generator_use_of(result, redactor);
  const auto add_histogram = [&](const std::string& name, const stats::Histogram& histogram) {
    if (!histogram.empty()) (*measurement.histograms)[name] = buckets_of(histogram);
    for (const Metric& metric : all_metrics()) {
      if (metric.histogram == name)
        measurement.metrics[metric.key] = percentile_us(histogram, metric.percentile);
    }
  };
  measurement.histograms.emplace();
  add_histogram("first_byte", result.events > 0 ? result.first_byte : stats::Histogram());
  add_histogram("event_gap", result.event_gap);
  add_histogram("handshake", result.tls ? result.tls->handshake : stats::Histogram());
  if (result.slo) measurement.objective_met = result.slo->met;
  if (result.capacity) {
    measurement.capacity_rps = result.capacity->rps;
    measurement.capacity_is_lower_bound = result.capacity->lower_bound;
  }
  if (!result.ranks.empty()) {
    const auto [skew, error] = load::clock_skew_of(result.ranks);
    measurement.ranks = {result.ranks.size(), *us_if(true, skew), *us_if(true, error)};
  }
  if (const auto& slow = result.slow_clients) {
    measurement.slow_clients = {slow->clients, traffic_of(*slow), slow->read_bytes,
                                slow->sent_bytes};
  }
  for (const load::RouteResult& route : result.routes) {
    measurement.routes.push_back(route_traffic_of(route, result.routes.size() > 1, redactor));
  }
  for (const load::Interval& interval : result.series) {
    if (interval.length.count() > 0) measurement.timeline.push_back(moment_of(interval));
  }
  measurement.latency_buckets = buckets_of(result.latency);
}

Buckets buckets_of(const stats::Histogram& histogram) {
  Buckets buckets;
  for (const auto& [value, count] : histogram.buckets()) {
    buckets.push_back({static_cast<std::uint64_t>(value.count()), count});
  }
  return buckets;
}

}  // namespace tandem::runner
