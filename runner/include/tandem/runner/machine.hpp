#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tandem::runner {

/// Who runs where. In a trial without a backend, the generator has the backend's CPUs too.
struct CpuSets {
  std::vector<int> server;
  std::vector<int> generator;
  std::vector<int> backend;

  bool operator==(const CpuSets&) const = default;
};

/// Half for the server; the backend gets its own from three CPUs on. Neighbours stay together.
CpuSets divide_cpus(const std::vector<int>& cpus);

/// As many of `cpus`, spread evenly, as can be busy under a quota; at least one.
std::vector<int> within_quota(const std::vector<int>& cpus, double quota);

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

/// Raises the soft limit on open files to the hard one, for this process and its children.
Machine describe_machine();

/// Seconds of CPU time since boot.
struct MachineTime {
  double total = 0;
  double stolen = 0;  ///< By the hypervisor.
  double unused = 0;  ///< By any process: idle, stolen, or spent on interrupts.
};

/// Of these CPUs or, with none, of all.
MachineTime read_machine_time(const std::vector<int>& cpus = {});

/// The share of `capacity_s` seconds of CPU time, between two readings, that went to processes
/// other than the one which used `own_s`. It errs low.
double share_of_others(const MachineTime& first, const MachineTime& last, double capacity_s,
                       double own_s);

}  // namespace tandem::runner
