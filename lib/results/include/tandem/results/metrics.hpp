#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tandem::results {

struct Measurement;
struct Traffic;

/// One figure of a trial. Its row in src/metrics.cpp is all that the analysis, the terminal, the
/// CSV and the report know of it.
struct Metric {
  enum class Unit { requests_per_s, microseconds, seconds, bytes, share, messages, number };
  enum class Direction { lower, higher };
  /// Whatever holds the load back also sets a `speed`. A `cost` is read from the server's
  /// processes, so a URL has none. The report draws a chart of both.
  enum class Role { detail, speed, cost };
  /// The verdict's own metric is always in the main table. The terminal has no further table.
  enum class Table { further, main, messages };

  std::string_view key;
  std::string_view label;  ///< As in the middle of a sentence.
  Unit unit = Unit::number;
  Direction better = Direction::lower;
  Role role = Role::detail;
  Table table = Table::further;
  std::string_view heading;  ///< Of its column on a terminal, if it has one.
  std::string_view name;     ///< For `--metric`, if a verdict can be about it.
  /// The mean of only those rounds that have it would flatter the arm.
  bool needs_every_round = false;

  /// With neither function, the trial stores it in `Measurement::metrics`. With the first, each
  /// route has it too.
  std::optional<double> (*of_traffic)(const Traffic&) = nullptr;
  std::optional<double> (*of_trial)(const Measurement&) = nullptr;

  /// A percentile is that of all the rounds' samples, from `latency` or one of their `histograms`.
  std::string_view histogram;
  double percentile = 0;

  bool is_stored() const { return of_traffic == nullptr && of_trial == nullptr; }
  std::optional<double> operator()(const Measurement& measurement) const;
};

std::span<const Metric> all_metrics();
// Both throw std::invalid_argument for a metric that has no row.
const Metric& metric_by_key(std::string_view key);
const Metric& metric_named(std::string_view name);

}  // namespace tandem::results
