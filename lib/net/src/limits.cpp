#include "tandem/net/limits.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

#include "tandem/net/descriptor.hpp"

namespace tandem::net {
namespace {

/// Each time that the kernel doubles the descriptor table of a process with threads, it stalls the
/// caller for tens of milliseconds. That would count as latency, and only against some models.
void reserve_descriptors(std::uint64_t count) {
  constexpr std::uint64_t most = std::uint64_t{1} << 17;  // 1 MiB of the kernel's memory.
  const Descriptor any(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const auto last = static_cast<int>(std::min(count, most) - 1);
  const Descriptor highest(::fcntl(any.get(), F_DUPFD_CLOEXEC, last));
}

}  // namespace

std::uint64_t raise_open_file_limit() {
  rlimit limit{};
  checked(::getrlimit(RLIMIT_NOFILE, &limit), "cannot read the limit on open files");
  limit.rlim_cur = limit.rlim_max;
  checked(::setrlimit(RLIMIT_NOFILE, &limit), "cannot raise the limit on open files");
  reserve_descriptors(limit.rlim_cur);
  return limit.rlim_cur;
}

// glibc keeps twice the largest mapped block that it has seen freed. mallopt(3) could set that
// too, but would stop it from growing with larger bodies.
void keep_freed_memory() {
  void* volatile block = std::malloc(std::size_t{8} << 20);
  std::free(block);
}

std::vector<int> allowed_cpus() {
  cpu_set_t set;
  checked(::sched_getaffinity(0, sizeof set, &set), "cannot read the CPU set");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_this_thread(std::span<const int> cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  checked(::sched_setaffinity(0, sizeof set, &set), "cannot pin to the CPU set");
}

}  // namespace tandem::net
