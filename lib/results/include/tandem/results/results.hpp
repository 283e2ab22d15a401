#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tandem/results/findings.hpp"

// results.json, member for member. docs/results.md says what each one means. The analysis leaves
// every `Sentence` empty, for runner/output/ to fill in from the members beside it.
namespace tandem::results {

using Sentence = std::string;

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
  evidence::Any evidence;
  std::optional<double> cpu_share;  ///< Of the cores that the server can use.
  Sentence sentence;
};

struct Prediction {
  double goodput_rps = 0;
  double latency_us = 0;
  Sentence sentence;
};

struct Recovery {
  std::optional<Estimate> seconds;
  std::size_t recovered_rounds = 0;
  double spike_start_s = 0;
  double spike_end_s = 0;
  Sentence sentence;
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
  ByMetric<Estimate> metrics;
  std::optional<double> alone_us;
};

struct MessageSummary {
  MessageCounts counts;
  std::vector<Backlog> backlog;
  Sentence sentence;
};

struct ArmFigures {
  std::size_t rounds = 0;
  std::vector<Failure> failures;
  std::optional<std::string> skipped;
  std::optional<double> warmup_s;
  std::optional<bool> steady;
  ByMetric<Estimate> metrics;
  std::optional<MessageSummary> messages;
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
/// What a verdict rests on. `held_back`: neither arm was pushed to its limit.
enum class Basis { ratio, held_back, errors, lost_rounds, failing_route, unmeasured, skipped };
/// `lower`: the true ratio is at least the measured one.
enum class Bound { lower, upper };

/// With fewer, there is no winner.
inline constexpr std::size_t least_rounds = 3;

/// What a comparison knows of one of its two arms.
struct Side {
  std::string arm;
  bool held_back = false;
  bool at_timeout = false;
  double failure_share = 0;  ///< Of its own making, over the rounds that count for both.
  std::size_t lost_rounds = 0;
  std::optional<std::string> failed;  ///< The reason of its first such trial, as is `spoiled`.
  std::optional<std::string> spoiled;
};

/// Of the route's time with one user at a time.
struct RouteComparison {
  std::string name;
  std::optional<double> ratio;
  std::optional<double> low;
  std::optional<double> high;
  Verdict verdict = Verdict::inconclusive;
  Sentence text;
};

/// From best to worst.
enum class GateOutcome { passed, undecided, failed };

/// One thing that the gate looks at in one comparison: a ratio, or two shares of the requests.
struct GateCheck {
  enum class Kind { metric, errors, tail, route, replies };
  Kind kind = Kind::metric;
  std::string arm;
  std::optional<std::string> route;
  GateOutcome outcome = GateOutcome::passed;
  std::size_t scenario = 0;
  std::size_t point = 0;
  std::optional<double> ratio;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> threshold;  ///< Absent where no valid ratio was held to one.
  std::optional<double> share;
  std::optional<double> baseline_share;
  std::vector<ReplyCount> replies;  ///< The baseline's usual one, and the arm's that is unlike any.
  Sentence sentence;
};

struct Comparison {
  std::string baseline;
  std::string arm;
  std::string metric;
  std::optional<double> ratio;
  std::optional<double> low;
  std::optional<double> high;
  Verdict verdict = Verdict::inconclusive;
  Basis basis = Basis::ratio;
  std::optional<Bound> bound;
  std::size_t rounds = 0;
  std::size_t rounds_paired = 0;
  std::size_t rounds_without_ratio = 0;
  std::optional<std::size_t> rounds_needed;
  std::optional<std::string> fails_more;
  std::optional<std::string> failing_route;
  std::vector<RouteComparison> routes;
  std::vector<GateCheck> checks;  ///< results.json has them in the gate.
  std::vector<Side> sides;        ///< The baseline's, then the arm's.
  Sentence text;
  Sentence sentence;
  std::vector<Sentence> why;
};

struct Objective {
  std::string text;
  std::vector<std::string> met_by;
  std::vector<warning::Affected> missed_by;
  Sentence sentence;
};

/// Why a point under `auto` got no more rounds.
enum class Stop { settled, budget, no_prospect };

struct PointResult {
  Params params;
  std::string label;
  std::optional<Objective> objective;
  std::size_t rounds = 0;  ///< That have begun.
  double seconds = 0;
  std::optional<Stop> stopped;
  std::map<std::string, ArmFigures> arms;
  std::vector<Comparison> comparisons;  ///< In the order of the arms.
  std::vector<warning::Any> findings;
  std::vector<Sentence> warnings;  ///< One for each finding, here and below.
};

struct Overall {
  std::string arm;
  std::string verdict;
  std::size_t point = 0;  ///< The one that says most.
  std::optional<double> least_ratio;
  std::optional<double> most_ratio;
  Sentence text;
};

struct Crossover {
  std::string arm;
  std::string baseline;
  std::string axis;
  ParamValue from;
  ParamValue to;
  Verdict from_verdict = Verdict::inconclusive;
  Verdict to_verdict = Verdict::inconclusive;
  Params params;  ///< Of the other axes.
  Sentence sentence;
};

/// What one sentence of the summary is about.
struct Highlight {
  enum class Topic { objective, figure, comparison, routes, limit, messages, recovery, crossover };
  Topic topic = Topic::objective;
  std::size_t index = 0;  ///< Of the point, or of the crossover.
  std::string arm;

  bool operator==(const Highlight&) const = default;
};

struct ScenarioResult {
  std::string name;
  std::string title;
  std::string question;
  std::string metric;
  std::string metric_key;
  double margin = 0;
  std::size_t rounds = 0;
  std::optional<double> budget_s;
  std::string engine;
  std::vector<ArmPlan> arms;
  std::vector<Axis> axes;
  std::vector<Highlight> highlights;
  std::vector<Sentence> summary;
  std::vector<Overall> overall;
  std::vector<Crossover> crossovers;
  std::vector<warning::Any> findings;
  std::vector<Sentence> warnings;
  std::string resolved;
  std::vector<PointResult> points;
};

struct TrialCounts {
  std::size_t planned = 0;
  std::size_t finished = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
};

struct Gate {
  double margin = 0;
  GateOutcome outcome = GateOutcome::passed;
  std::vector<GateCheck> checks;
  std::vector<Sentence> sentences;
};

struct Results {
  int format = current_format;
  std::string started;
  std::uint64_t seed = 0;
  bool complete = false;
  TrialCounts trials;
  std::optional<Gate> gate;
  std::vector<note::Any> findings;
  std::vector<Sentence> notes;
  Machine machine;
  std::vector<Metric> metrics{all_metrics().begin(), all_metrics().end()};
  std::vector<ScenarioResult> scenarios;
};

// As results.json spells them.
std::string_view name_of(Verdict verdict);
std::string_view name_of(Bound bound);
std::string_view name_of(GateOutcome outcome);
std::string_view name_of(GateCheck::Kind kind);

}  // namespace tandem::results
