#include "tandem/results/metrics.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "tandem/results/trial.hpp"

namespace tandem::results {
namespace {

using Figure = std::optional<double>;

template <auto member>
Figure traffic(const Traffic& of) {
  return std::invoke(member, of);
}

/// A member of a part that a trial may lack.
template <auto part, auto member>
Figure in(const Measurement& m) {
  return m.*part ? Figure(std::invoke(member, *(m.*part))) : std::nullopt;
}

Figure per_reply(const Measurement& m, Figure per_second) {
  const double replies = m.all_goodput_rps();
  return per_second && replies > 0 ? Figure(*per_second / replies) : std::nullopt;
}

template <auto... parts>
Figure cpu_us(const Measurement& m) {
  if (!m.server) return std::nullopt;
  return per_reply(m, (((*m.server).*parts) + ...) / m.server->seconds * 1e6);
}

Figure switches(const Measurement& m) {
  if (m.counters) return per_reply(m, m.counters->context_switches_per_s);
  if (!m.server || !m.server->context_switches) return std::nullopt;
  return per_reply(m, static_cast<double>(*m.server->context_switches) / m.server->seconds);
}

Figure queue_wait_us(const Measurement& m) {
  const std::optional<PoolUse> workers = m.counters ? m.counters->workers : std::nullopt;
  if (!workers || workers->leases_per_s <= 0) return std::nullopt;
  return workers->waiting / workers->leases_per_s * 1e6;
}

using enum Metric::Unit;
using enum Metric::Direction;
using enum Metric::Role;
using Table = Metric::Table;
using M = Measurement;
using process::Usage;

// clang-format off
constexpr auto metric_table = std::to_array<Metric>({
    {"goodput_rps", "goodput", requests_per_s, higher, speed, Table::main, "goodput/s", "goodput",
     false, traffic<&Traffic::goodput_rps>},
    {"p50_us", "p50 latency", microseconds, lower, speed, Table::main, "", "p50",
     false, traffic<&Traffic::p50_us>, nullptr, "latency", 50},
    {"p99_us", "p99 latency", microseconds, lower, speed, Table::main, "p99", "p99",
     false, traffic<&Traffic::p99_us>, nullptr, "latency", 99},
    {"error_rate", "errors", share, lower, speed, Table::main, "errors", "",
     false, traffic<&Traffic::error_rate>},
    {"capacity_rps", "capacity", requests_per_s, higher, speed, Table::main, "capacity/s",
     "capacity", false, nullptr, [](const M& m) { return m.capacity_rps; }},
    {"cpu_us_per_request", "CPU per request", microseconds, lower, cost, Table::main, "CPU/request",
     "cpu", false, nullptr, cpu_us<&Usage::user_seconds, &Usage::kernel_seconds>},
    {.key = "cpu_user_us_per_request", .label = "user CPU per request", .unit = microseconds,
     .of_trial = cpu_us<&Usage::user_seconds>},
    {.key = "cpu_kernel_us_per_request", .label = "kernel CPU per request", .unit = microseconds,
     .of_trial = cpu_us<&Usage::kernel_seconds>},
    {"peak_rss_bytes", "peak memory", bytes, lower, cost, Table::main, "memory", "memory",
     false, nullptr, in<&M::server, &Usage::peak_memory_bytes>},
    {.key = "threads", .label = "threads", .of_trial = in<&M::server, &Usage::peak_threads>},
    {.key = "context_switches_per_request", .label = "switches per request", .of_trial = switches},
    {.key = "queue_wait_us", .label = "queued for a worker", .unit = microseconds,
     .of_trial = queue_wait_us},
    {.key = "loop_lag_us", .label = "loop lag", .unit = microseconds,
     .of_trial = in<&M::counters, &ServerCounters::loop_lag_us>},
    {"delivery_p50_us", "end-to-end p50", microseconds, lower, detail, Table::messages,
     "end-to-end p50", "", false, nullptr, in<&M::messages, &MessageFigures::p50_us>,
     "delivery", 50},
    {"delivery_p99_us", "end-to-end p99", microseconds, lower, speed, Table::messages,
     "end-to-end p99", "delivery", false, nullptr, in<&M::messages, &MessageFigures::p99_us>,
     "delivery", 99},
    {"peak_backlog", "peak backlog", messages, lower, speed, Table::messages, "peak backlog", "",
     false, nullptr, in<&M::messages, &MessageFigures::peak_backlog>},
    {"drain_s", "drain time", seconds, lower, speed, Table::messages, "drain", "",
     true, nullptr, in<&M::messages, &MessageFigures::drain_s>},
    {.key = "mean_us", .label = "mean latency", .unit = microseconds,
     .of_trial = [](const M& m) { return m.traffic.mean_us; }},
    {.key = "cpu_cores", .label = "cores busy", .of_trial = in<&M::server, &Usage::cores>},
    {.key = "first_byte_p99_us", .label = "p99 first byte", .unit = microseconds, .role = speed,
     .histogram = "first_byte", .percentile = 99},
    {.key = "event_gap_p99_us", .label = "p99 event gap", .unit = microseconds, .role = speed,
     .histogram = "event_gap", .percentile = 99},
    {.key = "handshake_p50_us", .label = "p50 TLS handshake", .unit = microseconds,
     .histogram = "handshake", .percentile = 50},
});
// clang-format on

const Metric& metric_with(std::string_view Metric::* column, std::string_view value) {
  const auto* found = std::ranges::find(metric_table, value, column);
  if (found != metric_table.end() && !value.empty()) return *found;
  throw std::invalid_argument("there is no metric \"" + std::string(value) + '"');
}

}  // namespace

Figure Metric::operator()(const Measurement& measurement) const {
  if (of_traffic != nullptr) return of_traffic(measurement.traffic);
  return of_trial != nullptr ? of_trial(measurement) : measurement.metrics[key];
}

std::span<const Metric> all_metrics() { return metric_table; }
const Metric& metric_by_key(std::string_view key) { return metric_with(&Metric::key, key); }
const Metric& metric_named(std::string_view name) { return metric_with(&Metric::name, name); }

}  // namespace tandem::results
