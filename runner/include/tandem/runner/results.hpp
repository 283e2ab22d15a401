#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tandem/runner/plan.hpp"
#include "tandem/runner/trial.hpp"

// results.json, member for member. docs/results.md says what each one means.
namespace tandem::runner {

struct Estimate {
  double mean = 0;
  std::optional<double> low;
  std::optional<double> high;
};

enum class LimitKind {
  pool,
  resource,
  cpu,
  loop,
  consumers,
  backend,
  generator,
  machine,
  load,
  unknown
};

struct Limit {
  LimitKind kind = LimitKind::unknown;
  std::string sentence;
};

struct Prediction {
  double goodput_rps = 0;
  double latency_us = 0;
  std::string sentence;
};

struct Recovery {
  std::optional<Estimate> seconds;
  std::size_t recovered_rounds = 0;
  double spike_start_s = 0;
  double spike_end_s = 0;
  std::string sentence;
};

struct Failure {
  std::size_t round = 1;
  std::string reason;
};

struct Percentile {
  double percentile = 0;
  double latency_us = 0;
};

struct RouteFigures {
  std::string name;
  std::optional<Estimate> goodput_rps;
  std::optional<Estimate> p50_us;
  std::optional<Estimate> p99_us;
  std::optional<Estimate> error_rate;
};

struct MessageSummary {
  MessageCounts counts;
  std::vector<Backlog> backlog;
  std::string sentence;
};

struct ArmFigures {
  std::size_t rounds = 0;
  std::vector<Failure> failures;
  std::optional<std::string> skipped;
  std::optional<Estimate> goodput_rps;
  std::optional<Estimate> p50_us;
  std::optional<Estimate> p99_us;
  std::optional<Estimate> mean_us;
  std::optional<Estimate> error_rate;
  std::optional<Estimate> capacity_rps;
  std::optional<Estimate> cpu_us_per_request;
  std::optional<Estimate> cpu_user_us_per_request;
  std::optional<Estimate> cpu_kernel_us_per_request;
  std::optional<Estimate> cpu_cores;
  std::optional<Estimate> peak_rss_bytes;
  std::optional<Estimate> threads;
  std::optional<Estimate> context_switches_per_request;
  std::optional<Estimate> queue_wait_us;
  std::optional<Estimate> loop_lag_us;
  std::optional<Estimate> first_byte_p99_us;
  std::optional<Estimate> event_gap_p99_us;
  std::optional<Estimate> delivery_p50_us;
  std::optional<Estimate> delivery_p99_us;
  std::optional<Estimate> peak_backlog;
  std::optional<Estimate> drain_s;
  std::optional<MessageSummary> messages;
  std::optional<Estimate> handshake_p50_us;
  std::optional<SlowClientFigures> slow_clients;
  std::optional<Recovery> recovery;
  std::optional<bool> objective_met;
  std::optional<Limit> limit;
  std::optional<Prediction> prediction;
  std::vector<Percentile> percentiles;
  std::uint64_t samples = 0;
  std::vector<Moment> timeline;
  std::vector<RouteFigures> routes;
};

enum class Verdict { better, worse, equivalent, inconclusive, invalid };
/// `lower`: the true ratio is at least the measured one.
enum class Bound { lower, upper };

struct Comparison {
  std::string baseline;
  std::string arm;
  spec::Metric metric = spec::Metric::goodput;
  std::optional<double> ratio;
  std::optional<double> low;
  std::optional<double> high;
  Verdict verdict = Verdict::inconclusive;
  std::optional<Bound> bound;
  std::size_t rounds = 0;
  std::size_t rounds_without_ratio = 0;
  std::optional<std::size_t> rounds_needed;
  std::optional<std::string> fails_more;
  std::string text;
  std::string sentence;
  std::vector<std::string> why;
};

struct Objective {
  std::string text;
  std::vector<std::string> met_by;
  std::string sentence;
};

struct PointResult {
  std::map<std::string, ParamValue> params;
  std::string label;
  std::optional<Objective> objective;
  std::map<std::string, ArmFigures> arms;
  std::vector<Comparison> comparisons;  ///< In the order of the arms.
  std::vector<std::string> warnings;
};

struct Overall {
  std::string arm;
  std::string verdict;
  std::string text;
};

struct Crossover {
  std::string arm;
  std::string baseline;
  std::string axis;
  ParamValue from;
  ParamValue to;
  std::string sentence;
};

struct ScenarioResult {
  std::string name;
  std::string title;
  std::string question;
  spec::Metric metric = spec::Metric::goodput;
  std::string metric_key;
  double margin = 0;
  std::size_t rounds = 0;
  spec::Engine engine = spec::Engine::native;
  std::vector<ArmPlan> arms;
  std::vector<Axis> axes;
  std::vector<std::string> summary;
  std::vector<Overall> overall;
  std::vector<Crossover> crossovers;
  std::vector<std::string> warnings;
  std::string resolved;
  std::vector<PointResult> points;
};

struct TrialCounts {
  std::size_t planned = 0;
  std::size_t finished = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
};

/// From best to worst.
enum class GateOutcome { passed, undecided, failed };

struct Gate {
  double margin = 0;
  GateOutcome outcome = GateOutcome::passed;
  std::vector<std::string> sentences;
};

struct Results {
  int format = 1;
  std::string started;
  std::uint64_t seed = 0;
  bool complete = false;
  TrialCounts trials;
  std::optional<Gate> gate;
  std::vector<std::string> notes;
  Machine machine;
  std::vector<ScenarioResult> scenarios;
};

/// Figures, verdicts and sentences from any part of a plan's trials. It reads no clock or file.
Results analyse(const Plan& plan, std::span<const Trial> trials);

/// Why the run should exit with status 1, or nothing.
std::optional<std::string> reason_to_fail(const Results& results);

std::string_view name_of(Verdict verdict);

}  // namespace tandem::runner
