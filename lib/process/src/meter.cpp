#include "tandem/process/meter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <unordered_map>

#include "procfs.hpp"
#include "tandem/process/memory.hpp"

namespace tandem::process {

struct Scheduling {
  std::uint64_t run_ns = 0;
  std::uint64_t switches = 0;
};
using SchedulingByThread = std::unordered_map<pid_t, Scheduling>;

namespace {

double seconds_of_ticks(std::uint64_t ticks) {
  return static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double own_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return seconds_of(time);
}

double exact_cpu_seconds(pid_t pid, const procfs::Stat& stat) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0) {
    return seconds_of_ticks(stat.user + stat.kernel);
  }
  return seconds_of(time);
}

/// The time of a process that has ended moves to the one that waited for it, at last the keeper.
CpuTime cpu_time_of(pid_t keeper, std::vector<pid_t> members) {
  CpuTime time;
  members.push_back(keeper);
  for (const pid_t pid : members) {
    const auto stat = procfs::stat_of(pid);
    if (!stat) continue;
    time.total += seconds_of_ticks(stat->reaped_user + stat->reaped_kernel);
    time.user += seconds_of_ticks(stat->reaped_user);
    time.kernel += seconds_of_ticks(stat->reaped_kernel);
    if (pid == keeper) continue;
    time.total += exact_cpu_seconds(pid, *stat);
    time.user += seconds_of_ticks(stat->user);
    time.kernel += seconds_of_ticks(stat->kernel);
  }
  time.at = std::chrono::steady_clock::now();
  return time;
}

SchedulingByThread scheduling_of(const std::vector<pid_t>& members) {
  SchedulingByThread threads;
  for (const pid_t pid : members) {
    for (const pid_t thread : procfs::numbered_entries(fmt::format("/proc/{}/task", pid))) {
      std::istringstream fields(procfs::read(pid, fmt::format("task/{}/schedstat", thread)));
      Scheduling scheduling;
      std::uint64_t waited_ns = 0;
      if (fields >> scheduling.run_ns >> waited_ns >> scheduling.switches) {
        threads[thread] = scheduling;
      }
    }
  }
  return threads;
}

std::optional<std::uint64_t> switches_between(const SchedulingByThread& before,
                                              const SchedulingByThread& after, double cpu_seconds) {
  Scheduling sum;
  for (const auto& [thread, now] : after) {
    const auto found = before.find(thread);
    const bool same = found != before.end() && found->second.run_ns <= now.run_ns;
    const Scheduling then = same ? found->second : Scheduling{};
    sum.run_ns += now.run_ns - then.run_ns;
    sum.switches += now.switches - then.switches;
  }
  const bool most_work_seen = static_cast<double>(sum.run_ns) / 1e9 >= 0.9 * cpu_seconds;
  return !after.empty() && most_work_seen ? std::optional(sum.switches) : std::nullopt;
}

/// Makes VmHWM start again from the present size.
bool reset_peak_memory(pid_t pid) {
  std::ofstream file(fmt::format("/proc/{}/clear_refs", pid));
  return static_cast<bool>(file << '5' << std::flush);
}

}  // namespace

Usage usage_between(const CpuTime& start, const CpuTime& end, double cpu_seconds,
                    const MemoryPeak& memory) {
  const double total = std::max(0.0, cpu_seconds);
  const double user = std::max(0.0, end.user - start.user);
  const double ticked = user + std::max(0.0, end.kernel - start.kernel);
  const double user_seconds = ticked > 0 ? total * user / ticked : total;
  return {.seconds = std::chrono::duration<double>(end.at - start.at).count(),
          .user_seconds = user_seconds,
          .kernel_seconds = std::max(0.0, total - user_seconds),
          .peak_memory_bytes = memory.bytes(),
          .peak_threads = memory.threads()};
}

class Meter::State {
 public:
  State(pid_t keeper, Switches switches) : keeper_(keeper), switches_(switches), tree_(keeper) {
    const std::vector<pid_t> members = tree_.descendants();
    // The kernel's own peak misses nothing between samples, but peaks of several do not add up.
    if (members.size() == 1 && reset_peak_memory(members.front())) reset_ = members.front();
    if (switches_ == Switches::count) scheduling_ = scheduling_of(members);
    start_ = cpu_time_of(keeper_, members);
    sample(members, Precision::counters);
    sampler_ = std::jthread([this](const std::stop_token& stop) { keep_sampling(stop); });
  }

  Usage finish() {
    sampler_ = {};
    const std::vector<pid_t> members = tree_.descendants();
    const CpuTime end = cpu_time_of(keeper_, members);
    const double total = end.total - start_.total;
    sample(members, Precision::exact);
    Usage usage = usage_between(start_, end, total, memory_);
    if (switches_ == Switches::count) {
      usage.context_switches = switches_between(scheduling_, scheduling_of(members), total);
    }
    return usage;
  }

 private:
  void keep_sampling(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    const auto stopped = [&] { return stop.stop_requested(); };
    do {
      const std::vector<pid_t> members = tree_.descendants();
      if (sample(members, Precision::counters).may_lag()) sample_exactly_if_due(members);
    } while (!pause.wait_for(lock, stop, std::chrono::milliseconds(200), stopped));
  }

  /// A walk takes CPU time, and holds up the server's calls to mmap. So walks get 0.5% of the
  /// window, and a tenth of that after one that found less than a page of lag for each thread.
  void sample_exactly_if_due(const std::vector<pid_t>& members) {
    const auto began = std::chrono::steady_clock::now();
    if (began < next_walk_) return;
    const double cpu_before = own_cpu_seconds();
    const MemoryReading reading = sample(members, Precision::exact);
    const std::chrono::duration<double> cost(own_cpu_seconds() - cpu_before);
    const int spacing = reading.lag() < reading.threads * 4096 ? 2000 : 200;
    next_walk_ = began + std::chrono::duration_cast<std::chrono::nanoseconds>(cost * spacing);
  }

  MemoryReading sample(const std::vector<pid_t>& members, Precision precision) {
    std::vector<MemoryFiles> processes;
    for (const pid_t pid : members) {
      processes.push_back({pid == reset_, procfs::read(pid, "status")});
      if (precision != Precision::exact) continue;
      processes.back().rollup = procfs::read(pid, "smaps_rollup");
      processes.back().status_after = procfs::read(pid, "status");
    }
    const MemoryReading reading = sum_memory(processes, precision);
    memory_.add(reading);
    return reading;
  }

  pid_t keeper_;
  Switches switches_;
  procfs::Tree tree_;
  pid_t reset_ = 0;  ///< The process whose peak was reset.
  MemoryPeak memory_;
  std::chrono::steady_clock::time_point next_walk_;
  SchedulingByThread scheduling_;
  CpuTime start_;
  std::jthread sampler_;
};

Meter::Meter(pid_t keeper, Switches switches) : state_(std::make_unique<State>(keeper, switches)) {}
Meter::~Meter() = default;
Usage Meter::finish() { return state_->finish(); }

}  // namespace tandem::process
