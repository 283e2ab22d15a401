#pragma once

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// Half for the server; the upstream and the backends get their own from three CPUs on. Neighbours
/// stay together.
CpuSets divide_cpus(const std::vector<int>& cpus);

/// As many of `cpus`, spread evenly, as can be busy under a quota; at least one.
std::vector<int> within_quota(const std::vector<int>& cpus, double quota);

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
