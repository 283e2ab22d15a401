#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tandem/runner/machine.hpp"
#include "tandem/spec/scenario.hpp"

// What a run sets out to do: plan.json. With the trials, it is all that the analysis needs, so a
// killed run can be judged without its scenario files. It holds no secrets.
namespace tandem::runner {

using ParamValue = std::variant<std::int64_t, double, bool, std::string>;

struct ArmPlan {
  std::string name;
  spec::Arm::Kind kind = spec::Arm::Kind::model;
  std::string target;
};

struct Axis {
  std::string key;
  std::vector<ParamValue> values;
  std::optional<std::vector<double>> numbers;
  std::string unit;
};

/// A rate that cannot be passed, and the arithmetic behind it in words.
struct Ceiling {
  double rps = 0;
  std::string cause;
};

/// What the steps allow an arm at best.
struct Expectation {
  double latency_us = 0;  ///< The critical path.
  Ceiling lowest;
  std::optional<Ceiling> side_pool;  ///< Of a bounded pool for which the server keeps no counter.
  std::map<std::string, double> leases;  ///< Of each resource, by one request.
  std::map<std::string, double> held_s;  ///< Their time in all.
};

/// Seconds from the window's start.
struct Spike {
  double start_s = 0;
  double end_s = 0;
};

struct LoadPlan {
  std::size_t connections = 0;
  std::optional<double> mean_rate;  ///< Both rates are absent for closed load and for a search.
  std::optional<double> peak_rate;
  double think_s = 0;
  double warmup_s = 0;
  double timeout_s = 0;
  double trial_s = 0;  ///< A first guess, for the time left.
  std::optional<Spike> spike;
  std::optional<std::string> objective;
};

struct PointPlan {
  std::map<std::string, ParamValue> params;
  std::string label;
  LoadPlan load;
  std::map<std::string, Expectation> expectations;  ///< By arm, where the steps allow one.
  std::map<std::string, double>
      own_warmups_s;  ///< By arm, where each round has another than the load's.

  double warmup_s_of(const std::string& arm) const;
};

struct ScenarioPlan {
  std::string name;
  std::string title;
  std::string question;
  spec::Metric metric = spec::Metric::goodput;
  double margin = 0.1;
  std::size_t rounds = 0;
  spec::Engine engine = spec::Engine::native;
  std::vector<ArmPlan> arms;  ///< The first is the baseline.
  std::vector<Axis> axes;
  std::string resolved;
  std::vector<PointPlan> points;
};

struct Plan {
  int format = 1;
  std::string started;
  std::uint64_t seed = 0;
  std::optional<double> fail_if_worse;
  Machine machine;
  std::vector<ScenarioPlan> scenarios;
  std::optional<std::string> inputs_digest;
};

/// The place of one trial in a plan. Rounds count from 1, the rest from 0.
struct Slot {
  std::size_t scenario = 0;
  std::size_t point = 0;
  std::size_t round = 1;
  std::size_t arm = 0;

  auto operator<=>(const Slot&) const = default;
};

Plan make_plan(std::span<const spec::Scenario> scenarios, Machine machine, std::uint64_t seed);

/// Every trial, in the order of running. A round has each arm once, shuffled by the plan's seed.
std::vector<Slot> schedule(const Plan& plan);

/// The seed of the load and of the server. All arms of a round get the same.
std::uint64_t seed_of(const Plan& plan, const Slot& slot);

/// `checkout, connections = 100, round 2 of 6, reactive`.
std::string describe(const Plan& plan, const Slot& slot);

}  // namespace tandem::runner
