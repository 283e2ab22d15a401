#include "rounds.hpp"

#include <algorithm>
#include <array>

#include "../words.hpp"
#include "tandem/stats/interval.hpp"

namespace tandem::runner {

std::vector<const Measurement*> Rounds::measurements() const {
  std::vector<const Measurement*> found;
  for (const auto& [round, outcome] : outcomes) {
    if (outcome->measurement) found.push_back(&*outcome->measurement);
  }
  return found;
}

std::vector<double> Rounds::values(const Figure& figure) const {
  std::vector<double> found;
  for (const Measurement* measurement : measurements()) {
    if (const auto value = figure(*measurement)) found.push_back(*value);
  }
  return found;
}

std::optional<double> Rounds::mean(const Figure& figure) const {
  const std::vector<double> found = values(figure);
  return found.empty() ? std::nullopt : std::optional(stats::summarise(found).mean);
}

bool Rounds::mostly(const std::function<bool(const Measurement&)>& holds) const {
  return mean([&](const Measurement& m) { return holds(m) ? 1.0 : 0.0; }) >= 0.5;
}

std::optional<std::string> Rounds::reason_for(Status status) const {
  for (const auto& [round, outcome] : outcomes) {
    if (outcome->status == status) return outcome->reason;
  }
  return std::nullopt;
}

std::optional<Estimate> estimate_of(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  if (values.size() == 1) return Estimate{values.front()};
  const stats::Interval interval = stats::mean_interval(stats::summarise(values));
  return Estimate{interval.mean, std::max(0.0, interval.low), interval.high};
}

std::optional<double> per_reply(const Measurement& measurement, std::optional<double> per_second) {
  const double replies = measurement.all_goodput_rps();
  return per_second && replies > 0 ? std::optional(*per_second / replies) : std::nullopt;
}

const MetricTraits& traits_of(spec::Metric metric) {
  using M = const Measurement&;
  using Value = std::optional<double>;
  const auto cpu = [](M m) -> Value {
    const Value seconds = per_reply(m, m.cpu_cores());
    return seconds ? Value(*seconds * 1e6) : std::nullopt;
  };
  const auto memory = [](M m) -> Value {
    return m.server ? Value(static_cast<double>(m.server->peak_memory_bytes)) : std::nullopt;
  };
  // In the order of spec::Metric.
  static const std::array<MetricTraits, spec::metric_names.size()> traits = {{
      {"goodput_rps", "goodput", true, true, [](M m) -> Value { return m.traffic.goodput_rps; },
       words::rate, &ArmFigures::goodput_rps},
      {"p50_us", "median latency", false, true, [](M m) { return m.traffic.p50_us; },
       words::microseconds, &ArmFigures::p50_us},
      {"p99_us", "p99 latency", false, true, [](M m) { return m.traffic.p99_us; },
       words::microseconds, &ArmFigures::p99_us},
      {"cpu_us_per_request", "CPU per request", false, false, cpu, words::microseconds,
       &ArmFigures::cpu_us_per_request},
      {"peak_rss_bytes", "peak memory", false, false, memory, spec::format_size,
       &ArmFigures::peak_rss_bytes},
      {"capacity_rps", "capacity", true, true, [](M m) { return m.capacity_rps; }, words::rate,
       &ArmFigures::capacity_rps},
      {"delivery_p99_us", "end-to-end p99", false, true,
       [](M m) { return m.messages ? m.messages->p99_us : std::nullopt; }, words::microseconds,
       &ArmFigures::delivery_p99_us},
  }};
  return traits.at(static_cast<std::size_t>(metric));
}

}  // namespace tandem::runner
