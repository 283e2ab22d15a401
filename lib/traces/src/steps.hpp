#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "shape.hpp"
#include "tandem/spec/quantiles.hpp"

namespace tandem::traces {

/// Times in nanoseconds, in order.
class Sample {
 public:
  explicit Sample(std::vector<double> times);
  /// Interpolated between neighbours.
  double at(double share) const;
  std::size_t size() const { return times_.size(); }

 private:
  std::vector<double> times_;
};

/// A step's time, rounded as it is written: fixed, or as few quantiles as describe a sample.
class FittedTime {
 public:
  FittedTime() : FittedTime(spec::Duration::zero()) {}
  explicit FittedTime(spec::Duration fixed);
  explicit FittedTime(const Sample& sample);

  /// By share. A fixed time has one.
  const std::map<double, spec::Duration>& points() const { return points_; }
  double at(double share) const;
  double mean() const;

 private:
  std::map<double, spec::Duration> points_;
  std::optional<spec::Quantiles> quantiles_;
};

struct Step {
  enum class Kind : std::uint8_t { cpu, wait, call, use, repeat, parallel };

  Kind kind = Kind::wait;
  FittedTime time;
  std::string name;
  std::string resource;
  std::uint64_t size = 0;
  double fail_share = 0;
  bool fallback = true;                  ///< A failure does not end the request.
  std::size_t count = 1;                 ///< Of a repeat.
  std::vector<std::vector<Step>> lists;  ///< A parallel's branches, or a repeat's one list.
};
using Steps = std::vector<Step>;

/// For requests of one signature. Their own time, beyond `cpu`, is a wait.
Steps steps_for(const std::vector<const Shape*>& requests, spec::Duration cpu,
                const Numbering<Operation>& operations);

/// Makes `share` of the requests fail, after the step at which about `part` of their time has
/// passed.
void add_failure(Steps& steps, double share, double part);

/// The time that a series spent outside its waits.
std::int64_t own_time(const Shape& series);

/// One request's time in nanoseconds, where nothing queues.
double simulate(const Steps& steps, std::mt19937_64& random);

/// Calls `visit` with each step that has a time, and how often one request runs it.
void each_timed_step(const Steps& steps, const auto& visit, double runs = 1) {
  for (const Step& step : steps) {
    if (step.lists.empty()) visit(step, runs);
    for (const Steps& list : step.lists) {
      each_timed_step(list, visit, runs * static_cast<double>(step.count));
    }
  }
}

}  // namespace tandem::traces
