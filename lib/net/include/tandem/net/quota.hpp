#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

namespace tandem::net {

/// A control group's limit on CPU time, as `docker run --cpus` sets it. A group that has used it up
/// is stopped, with all its processes, for the rest of the period.
struct CpuQuota {
  double cpus = 0;
  std::chrono::nanoseconds throttled{};  ///< So far, summed over the CPUs.
};

/// The tightest that applies to this process, from cgroup v2 or v1. `root` holds `proc` and `sys`.
std::optional<CpuQuota> read_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace tandem::net
