#include "tandem/net/quota.hpp"

#include <fstream>
#include <string>

namespace tandem::net {
namespace {

std::optional<CpuQuota> quota_of_group(const std::filesystem::path& group) {
  // With no limit, v2 says `max` and v1 says -1.
  double allowed = 0;
  double period = 0;
  std::ifstream(group / "cpu.max") >> allowed >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> allowed;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (allowed <= 0 || period <= 0) return std::nullopt;

  CpuQuota quota{allowed / period};
  std::ifstream counters(group / "cpu.stat");
  std::string name;
  for (std::int64_t value = 0; counters >> name >> value;) {
    if (name == "throttled_usec") quota.throttled = std::chrono::microseconds(value);
    if (name == "throttled_time") quota.throttled = std::chrono::nanoseconds(value);
  }
  return quota;
}

}  // namespace

std::optional<CpuQuota> read_cpu_quota(const std::filesystem::path& root) {
  std::optional<CpuQuota> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, name);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // From the top down: in a container, the top may be its own group under another name.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (const std::filesystem::path& step : std::filesystem::path(name)) {
      group /= step.relative_path();
      const std::optional<CpuQuota> quota = quota_of_group(group);
      if (quota && (!tightest || quota->cpus < tightest->cpus)) tightest = quota;
    }
  }
  return tightest;
}

}  // namespace tandem::net
