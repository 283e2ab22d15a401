#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tandem/results/trial.hpp"

// What the analysis has found, with its numbers and no words. runner/output/ has the sentences.
namespace tandem::results {

/// What shows that something limited an arm.
namespace evidence {

struct BusyBackend {
  double share = 0;
  bool with_generator = false;  ///< The two share a CPU, and `share` is of both.
};
struct BusyGenerator {
  GeneratorLimit limit = GeneratorLimit::none;
};
struct OtherProcesses {
  double share = 0;
};
struct BusyCpu {
  std::size_t cores = 0;
  double cpu_s_per_request = 0;
  bool only_at_peak = false;
  std::optional<double> cores_needed;
};
/// Workers, or a resource.
struct FullPool {
  std::optional<std::string> resource;
  std::size_t size = 0;
  double share = 0;
  double wait_s = 0;
  double held_s = 0;  ///< By one request.
  std::optional<double> size_needed;
};
/// They are held for longer than the window, so Little's law has nothing to work on.
struct HeldWorkers {
  std::size_t size = 0;
  std::optional<std::size_t> slow_clients;
};
struct AtCeiling {
  double served_rps = 0;
  Ceiling ceiling;
};
struct BlockedLoop {
  double lag_us = 0;
};
struct SlowConsumers {
  double sent_per_s = 0;
  double finished_per_s = 0;
  double peak_backlog = 0;
};
struct KeptUp {
  double latency_us = 0;
  bool near_least = false;
};
struct WrongReplies {
  double share = 0;
  std::optional<std::string> route;  ///< An example, with its status.
  std::optional<unsigned> status;
};
struct NotSteady {
  double warmup_s = 0;
};
struct NoCause {
  bool waited_for_connection = false;
};

using Any = std::variant<NoCause, BusyBackend, BusyGenerator, OtherProcesses, BusyCpu, FullPool,
                         HeldWorkers, AtCeiling, BlockedLoop, SlowConsumers, KeptUp, WrongReplies,
                         NotSteady>;

}  // namespace evidence

/// What makes figures less trustworthy than they look.
namespace warning {

/// An arm, in so many of its rounds.
struct Affected {
  std::string arm;
  std::size_t rounds = 0;
  std::size_t of_rounds = 0;
};
struct ShortWarmup {
  std::string arm;
  double warmup_s = 0;
  double mean_us = 0;
  bool is_own = false;  ///< The arm's key sets it, and not the load's.
};
struct UnsteadyRounds {
  Affected affected;
  double warmup_s = 0;
};
struct RedoneTurns {
  Affected affected;
};
struct BudgetSpent {
  double budget_s = 0;
};
struct NoisyCpus {
  Affected affected;
  double share = 0;  ///< At most.
};
struct UnfinishedMessages {
  std::string arm;
  MessageCounts counts;
};
struct SpoiledRound {
  std::string arm;
  std::string reason;
};
struct GeneratorProblem {
  std::vector<Affected> affected;
  std::string problem;  ///< As the generator put it.
};
struct DifferentReplies {
  enum class Part { status, length, body, type };
  std::string arm;
  std::string route;
  Part part = Part::status;
  std::string value;
  std::string baseline_value;

  bool operator==(const DifferentReplies&) const = default;
};

using Any = std::variant<ShortWarmup, NoisyCpus, UnfinishedMessages, SpoiledRound, GeneratorProblem,
                         DifferentReplies, UnsteadyRounds, RedoneTurns, BudgetSpent>;

}  // namespace warning

/// What holds for a whole run.
namespace note {

struct RanOn {
  std::optional<HostUse> host;  ///< Absent: this machine.
  std::vector<std::string> arms;
};
struct BackendRanOn {
  HostUse host;
};
struct ClockSkew {
  RanksUse ranks;
};
enum class Circumstance { several_hosts, cut_short, resumed, shared_cpu, steal, not_release };
struct Noticed {
  Circumstance circumstance = Circumstance::cut_short;
};

using Any = std::variant<RanOn, BackendRanOn, ClockSkew, Noticed>;

}  // namespace note

}  // namespace tandem::results
