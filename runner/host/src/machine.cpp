#include "tandem/runner/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <boost/version.hpp>
#include <fstream>
#include <set>
#include <sstream>

#include "tandem/net/limits.hpp"
#include "tandem/net/quota.hpp"

namespace tandem::runner {
namespace {

/// What follows `key` on the first line of `file` that starts with it.
std::string value_in(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    return boost::trim_copy_if(line.substr(key.size()), [](char letter) {
      return std::string_view(" \t:=\"").find(letter) != std::string_view::npos;
    });
  }
  return "unknown";
}

/// The hardware threads of one core side by side, so that a division does not part them.
std::vector<int> ordered_by_core(std::vector<int> cpus) {
  const auto first_sibling = [](int cpu) {
    std::ifstream file(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    int sibling = 0;
    return file >> sibling ? sibling : cpu;
  };
  std::ranges::stable_sort(cpus, {}, first_sibling);
  return cpus;
}

}  // namespace

CpuSets divide_cpus(const std::vector<int>& cpus) {
  const std::ptrdiff_t count = std::ssize(cpus);
  if (count == 1) return {cpus, cpus, cpus};
  // The server takes the last, since the first CPU tends to get the machine's interrupts.
  const auto server = cpus.end() - count / 2;
  if (count == 2) return {{cpus[1]}, {cpus[0]}, {cpus[0]}};
  const auto backend = server - std::max<std::ptrdiff_t>(1, count / 4);
  return {{server, cpus.end()}, {cpus.begin(), backend}, {backend, server}};
}

std::vector<int> within_quota(const std::vector<int>& cpus, double quota) {
  const auto count = std::clamp<std::size_t>(static_cast<std::size_t>(quota), 1, cpus.size());
  std::vector<int> kept(count);
  for (std::size_t i = 0; i < count; ++i) kept[i] = cpus[i * cpus.size() / count];
  return kept;
}

Machine describe_machine() {
  utsname system{};
  ::uname(&system);

  const std::vector<int> cpus = ordered_by_core(net::allowed_cpus());
  const std::optional<net::CpuQuota> quota = net::read_cpu_quota();
  const std::string boost = fmt::format("{}.{}.{}", BOOST_VERSION / 100'000,
                                        BOOST_VERSION / 100 % 1000, BOOST_VERSION % 100);
  return {.cpu = value_in("/proc/cpuinfo", "model name"),
          .cpus = cpus.size(),
          .memory_bytes =
              static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)),
          .kernel = fmt::format("{} {} {}", system.sysname, system.release, system.machine),
          .os = value_in("/etc/os-release", "PRETTY_NAME"),
          .open_files = net::raise_open_file_limit(),
          .versions = {TANDEM_VERSION, TANDEM_COMPILER, boost, TANDEM_BUILD},
          .cpu_sets = divide_cpus(quota ? within_quota(cpus, quota->cpus) : cpus),
          .cpu_quota = quota ? std::optional(quota->cpus) : std::nullopt};
}

MachineTime read_machine_time(const std::vector<int>& cpus) {
  std::set<std::string> wanted;
  for (const int cpu : cpus) wanted.insert(fmt::format("cpu{}", cpu));
  if (cpus.empty()) wanted.insert("cpu");
  const auto ticks_per_second = static_cast<double>(::sysconf(_SC_CLK_TCK));
  MachineTime time;
  std::ifstream file("/proc/stat");
  for (std::string label, rest; file >> label && std::getline(file, rest);) {
    if (!wanted.contains(label)) continue;
    std::array<double, 8> ticks{};
    std::istringstream columns(rest);
    for (double& column : ticks) columns >> column;
    const auto [user, nice, system, idle, iowait, irq, softirq, steal] = ticks;
    const double unused = idle + iowait + irq + softirq + steal;
    time.total += (user + nice + system + unused) / ticks_per_second;
    time.stolen += steal / ticks_per_second;
    time.unused += unused / ticks_per_second;
  }
  return time;
}

double share_of_others(const MachineTime& first, const MachineTime& last, double capacity_s,
                       double own_s) {
  // Busy time is only sampled, and may come out too high. Some kernels also drop idle time when a
  // CPU wakes often, so that the columns fall short. A process that really ran shows both ways.
  const double accounted_s = std::min(capacity_s, last.total - first.total);
  return std::max(0.0, (accounted_s - (last.unused - first.unused) - own_s) / capacity_s);
}

}  // namespace tandem::runner
