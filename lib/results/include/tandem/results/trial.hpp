#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tandem/process/meter.hpp"
#include "tandem/results/generator.hpp"
#include "tandem/results/metrics.hpp"
#include "tandem/results/plan.hpp"

// What one trial found: a line of trials.jsonl. It holds no secrets.
namespace tandem::results {

/// Values by the keys of metrics. A key that no metric has is an error. In JSON they are members of
/// the object around them.
template <class T>
struct ByMetric {
  std::optional<T>& operator[](std::string_view key) { return values[&metric_by_key(key)]; }
  std::optional<T> operator[](std::string_view key) const {
    const auto found = values.find(&metric_by_key(key));
    return found == values.end() ? std::nullopt : found->second;
  }

  std::map<const Metric*, std::optional<T>> values;  ///< So in the table's order.
};

/// What came of all the measured requests, or of one route's.
struct Traffic {
  std::uint64_t scheduled = 0;
  std::map<std::string, std::uint64_t> failures;  ///< By outcome; only those that occurred.
  double goodput_rps = 0;
  std::optional<double> mean_us;
  std::optional<double> p50_us;
  std::optional<double> p99_us;

  std::uint64_t failed() const;
  /// Failures by `bad_status` or `bad_body`, which no fault of the generator can cause.
  std::uint64_t wrong_replies() const;
  std::optional<double> error_rate() const;
};

/// A histogram: nanoseconds, and how often.
using Buckets = std::vector<std::array<std::uint64_t, 2>>;

struct RouteTraffic {
  std::string name;
  Traffic traffic;
  std::optional<ReplySample> sample;
  std::optional<bool> background;
  std::optional<std::vector<ReplyCount>> replies;
  std::optional<Buckets> latency_buckets;  ///< In a mix, as is the next.
  std::optional<double> alone_us;  ///< Its median with one user at a time, so with no queue.
};

/// One interval of the window.
struct Moment {
  double t_s = 0;  ///< Its end.
  double goodput_rps = 0;
  double errors_per_s = 0;
  std::optional<double> p50_us;
  std::optional<double> p99_us;
};

struct SlowClientFigures {
  std::size_t clients = 0;
  Traffic traffic;
  std::uint64_t read_bytes = 0;
  std::uint64_t sent_bytes = 0;
};

struct GeneratorUse {
  GeneratorLimit limit = GeneratorLimit::none;
  double cpu_share = 0;  ///< Of its busiest thread.
  bool valid = true;
  std::uint64_t waited_for_connection = 0;
  std::vector<std::string> problems;
};

/// Workers or a resource over the window. By Little's law, time summed over requests and divided
/// by the window's length is a mean number of requests.
struct PoolUse {
  std::size_t size = 0;
  double leases_per_s = 0;
  double busy = 0;     ///< Mean units in use.
  double waiting = 0;  ///< Mean requests that queue for one.
};

/// A built-in model's own counters, over the window.
struct ServerCounters {
  double served_rps = 0;  ///< Answered and not shed, whether or not the client still waited.
  std::optional<std::size_t> loops;
  std::optional<double> loop_lag_us;
  std::optional<PoolUse> workers;
  std::map<std::string, PoolUse> resources;
  std::optional<double> context_switches_per_s;
  std::optional<double> threads_refused_per_s;
};

/// Another host, on which a server ran.
struct HostUse {
  std::string name;
  std::size_t cpus = 0;

  auto operator<=>(const HostUse&) const = default;
};

struct RanksUse {
  std::size_t count = 0;
  double clock_skew_us = 0;
  double clock_skew_error_us = 0;
};

struct MessageCounts {
  std::uint64_t sent = 0;
  std::uint64_t lost = 0;
  std::uint64_t repeated = 0;
  std::uint64_t failed = 0;
  std::uint64_t undrained = 0;
};

struct Backlog {
  double t_s = 0;  ///< From the window's start.
  std::uint64_t messages = 0;
};

struct MessageFigures {
  MessageCounts counts;  ///< Of the whole trial. The rest is of the window.
  double sent_per_s = 0;
  double finished_per_s = 0;
  std::optional<double> p50_us;
  std::optional<double> p99_us;
  std::uint64_t peak_backlog = 0;
  std::optional<double> drain_s;
  std::vector<Backlog> backlog;
};

struct Measurement {
  double window_s = 0;
  Traffic traffic;
  std::optional<double> least_latency_us;  ///< In the warm-up too, so before any queue.
  ByMetric<double> metrics;                ///< Those that are stored as they are.
  std::optional<double> capacity_rps;
  bool capacity_is_lower_bound = false;
  std::optional<bool> objective_met;
  std::vector<RouteTraffic> routes;
  std::optional<SlowClientFigures> slow_clients;
  GeneratorUse generator;
  std::optional<process::Usage> server;
  std::optional<ServerCounters> counters;
  std::optional<double> backend_cores;
  std::optional<double> steal_share;
  std::optional<double> intruded_share;  ///< Of the server's CPUs, that other processes used.
  std::optional<HostUse> server_host;
  std::optional<HostUse> backend_host;
  std::optional<RanksUse> ranks;
  std::vector<Moment> timeline;
  Buckets latency_buckets;
  std::optional<std::map<std::string, Buckets>> histograms;  ///< The others that metrics name.
  std::optional<MessageFigures> messages;
  std::optional<double> warmup_s;
  std::optional<bool> steady;               ///< Where the warm-up waited for that.
  std::optional<std::size_t> turns;         ///< Where the runner chose the windows.
  std::optional<std::size_t> turns_redone;  ///< Since the machine spoiled them.
  std::optional<double> wave_error;         ///< The share by which waves may have upset its counts.

  /// With the routes that are left out of `traffic`, since the server works for those too.
  double all_goodput_rps() const;
};

enum class Status {
  measured,
  failed,   ///< The server did not start, crashed or hung.
  spoiled,  ///< The generator or the backend broke, so the trial says nothing about the server.
  skipped,  ///< This machine cannot run the arm.
};

struct Outcome {
  Status status = Status::measured;
  std::string reason;  ///< Completes `ARM ...`; the end of the server's log may follow, by lines.
  std::optional<Measurement> measurement;  ///< Present exactly when `measured`.

  /// Whether it says anything about the server. If not, a resumed run tries it again.
  bool counts() const { return status == Status::measured || status == Status::failed; }
};

/// By the word that names each file. A stamp changes whenever its file does.
using FileStamps = std::map<std::string, std::string>;

struct Trial {
  std::string scenario;
  std::size_t point = 0;
  std::size_t round = 1;
  std::string arm;
  std::uint64_t seed = 0;
  bool resumed = false;  ///< The first trial after a `--resume`.
  Outcome outcome;
  std::optional<FileStamps> programs;
  std::optional<double> seconds;  ///< Since the trial before it was saved.
};

/// Absent for a trial that is not in the plan.
std::optional<Slot> slot_of(const Plan& plan, const Trial& trial);

}  // namespace tandem::results
