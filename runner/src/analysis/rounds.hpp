#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/runner/results.hpp"

namespace tandem::runner {

/// Where in a plan some trials belong.
struct Setting {
  const CpuSets& cpus;
  const ScenarioPlan& scenario;
  const PointPlan& point;
};

/// One figure of a trial, where the trial has it.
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
};

/// For figures that cannot be negative.
std::optional<Estimate> estimate_of(const std::vector<double>& values);

struct MetricTraits {
  std::string_view key;
  std::string_view noun;
  bool more_is_better = false;
  bool is_speed = false;  ///< Whatever holds the load back also sets this figure.
  std::optional<double> (*figure)(const Measurement&);
  std::string (*in_words)(double);
  std::optional<Estimate> ArmFigures::* estimate;
};

const MetricTraits& traits_of(spec::Metric metric);

/// So much of something a second, as so much for each good reply.
std::optional<double> per_reply(const Measurement& measurement, std::optional<double> per_second);

}  // namespace tandem::runner
