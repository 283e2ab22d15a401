#pragma once

#include <functional>

#include "tandem/runner/analysis.hpp"

namespace tandem::runner {

/// Where in a plan some trials belong.
struct PointContext {
  const CpuSets& cpus;
  const ScenarioPlan& scenario;
  const PointPlan& point;
  std::optional<double> fail_if_worse;
  const Metric& metric = metric_named(scenario.metric);

  bool is_search() const { return metric.name == "capacity"; }
};

/// One figure of a trial, where the trial has it. A Metric is one.
using Figure = std::function<std::optional<double>(const Measurement&)>;

/// One arm's trials at one point.
struct Rounds {
  std::string arm;
  std::map<std::size_t, const Outcome*> outcomes;  ///< By round.

  std::vector<const Measurement*> measurements() const;
  std::vector<double> values(const Figure& figure) const;
  std::optional<double> mean(const Figure& figure) const;
  /// Whether `holds` is true of at least half the measurements, and there are some.
  bool mostly(const std::function<bool(const Measurement&)>& holds) const;
  /// The reason of the first trial with this status.
  std::optional<std::string> reason_for(Status status) const;
  /// Those of the first measurement, for their names.
  std::vector<RouteTraffic> routes() const;
  MessageCounts message_counts() const;
};

/// For figures that cannot be negative.
std::optional<Estimate> estimate_of(const std::vector<double>& values);

}  // namespace tandem::runner
