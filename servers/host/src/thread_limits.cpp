#include "thread_limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <vector>

namespace tandem::host {
namespace {

void add_limits_of_groups(std::vector<std::string>& limits) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controller, name; std::getline(groups, id, ':') &&
                                         std::getline(groups, controller, ':') &&
                                         std::getline(groups, name);) {
    if (!controller.empty() && controller != "pids") continue;
    std::filesystem::path group = std::filesystem::path("/sys/fs/cgroup") / controller;
    for (const std::filesystem::path& step : std::filesystem::path(name)) {
      group /= step.relative_path();
      if (std::uint64_t most = 0; std::ifstream(group / "pids.max") >> most) {
        limits.push_back(fmt::format("{} is {}", (group / "pids.max").string(), most));
      }
    }
  }
}

}  // namespace

std::string describe_thread_limits() {
  std::vector<std::string> limits;
  add_limits_of_groups(limits);
  rlimit limit{};
  if (::getrlimit(RLIMIT_NPROC, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    limits.push_back(fmt::format("RLIMIT_NPROC (ulimit -u) is {}", limit.rlim_cur));
  }
  if (::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    limits.push_back(fmt::format("RLIMIT_AS (ulimit -v) is {} KiB", limit.rlim_cur >> 10));
  }
  if (limits.empty()) return "see kernel.threads-max and kernel.pid_max";
  return fmt::to_string(fmt::join(limits, "; "));
}

}  // namespace tandem::host
