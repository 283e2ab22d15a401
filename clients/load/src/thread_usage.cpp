#include "thread_usage.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>

namespace tandem::load {

ThreadUsageMeter::Reading ThreadUsageMeter::read(Time now, Duration spun) {
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  Duration::rep running = 0;
  Duration::rep queued = 0;  // Stays zero on a kernel that keeps no such figure.
  std::ifstream("/proc/thread-self/schedstat") >> running >> queued;
  return {now, std::chrono::seconds(cpu.tv_sec) + Duration(cpu.tv_nsec) - spun, Duration(queued)};
}

void ThreadUsageMeter::stop(Time now, Duration spun) {
  const Reading end = read(now, spun);
  if (end.wall <= start_.wall) return;
  const auto share = [wall = in_seconds(end.wall - start_.wall)](Duration part) {
    return std::clamp(in_seconds(part) / wall, 0.0, 1.0);
  };
  usage_.cpu_share = share(end.running - start_.running);
  usage_.busy_share = share(end.running - start_.running + end.queued - start_.queued);
}

}  // namespace tandem::load
