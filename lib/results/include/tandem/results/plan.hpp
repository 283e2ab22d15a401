#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What a run sets out to do: plan.json. With the trials, it is all that the analysis needs, so a
// killed run can be judged without its scenario files. It holds no secrets.
namespace tandem::results {

/// Of plan.json, trials.jsonl and results.json. docs/results.md says what each one changed.
inline constexpr int current_format = 2;

/// Who runs where. In a trial without a backend, the generator has the backend's CPUs too.
struct CpuSets {
  std::vector<int> server;
  std::vector<int> generator;
  std::vector<int> backend;

  bool operator==(const CpuSets&) const = default;
};

struct Versions {
  std::string tandem;
  std::string compiler;
  std::string boost;
  std::string build;
};

struct Machine {
  std::string cpu;
  std::size_t cpus = 0;  ///< Those that this process may use.
  std::uint64_t memory_bytes = 0;
  std::string kernel;
  std::string os;
  std::uint64_t open_files = 0;  ///< The hard limit.
  Versions versions;
  CpuSets cpu_sets;
  std::optional<double> cpu_quota;    ///< In CPUs.
  std::optional<double> steal_share;  ///< Known once there are trials.
};

using ParamValue = std::variant<std::int64_t, double, bool, std::string>;
using Params = std::map<std::string, ParamValue>;

enum class ArmKind { model, command, url };

struct ArmPlan {
  std::string name;
  ArmKind kind = ArmKind::model;
  std::string target;
};

struct Axis {
  std::string key;
  std::vector<ParamValue> values;
  std::optional<std::vector<double>> numbers;
  std::string unit;
};

/// A rate that cannot be passed: `size` of something, which each request holds for `seconds`.
struct Ceiling {
  enum class Kind {
    rate,  ///< The one asked for.
    cores,
    connections,
    streams,
    workers,
    loops,
    loops_querying,
    offload_threads,
    client_connections,
    database_connections,
    resource,
    described  ///< Format 1 has only words, which are in `name`.
  };
  double rps = 0;
  Kind kind = Kind::rate;
  std::size_t size = 0;
  double seconds = 0;
  std::string name;  ///< Of the resource.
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
  Params params;
  std::string label;
  LoadPlan load;
  std::map<std::string, Expectation> expectations;  ///< By arm, where the steps allow one.
  std::map<std::string, double> own_warmups_s;      ///< By arm, where not the load's.

  double warmup_s_of(const std::string& arm) const;
  const Expectation* expectation_of(const std::string& arm) const;
};

struct ScenarioPlan {
  std::string name;
  std::string title;
  std::string question;
  std::string metric = "goodput";
  double margin = 0.1;
  std::size_t rounds = 0;          ///< With a budget, a first guess.
  std::optional<double> budget_s;  ///< For each point, where rounds go on until it is settled.
  std::string engine = "native";
  std::vector<ArmPlan> arms;  ///< The first is the baseline.
  std::vector<Axis> axes;
  std::string resolved;
  std::vector<PointPlan> points;
};

struct Plan {
  int format = current_format;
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

}  // namespace tandem::results
