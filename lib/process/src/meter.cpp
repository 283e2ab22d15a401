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

namespace tandem::process {

struct CpuTime {
  std::chrono::steady_clock::time_point at;
  double total = 0;  ///< Exact. The two parts below are sampled by the kernel, tick by tick.
  double user = 0;
  double kernel = 0;
};

struct Scheduling {
  std::uint64_t run_ns = 0;
  std::uint64_t switches = 0;
};
using SchedulingByThread = std::unordered_map<pid_t, Scheduling>;

namespace {

constexpr std::uint64_t kibibyte = 1024;

double seconds_of_ticks(std::uint64_t ticks) {
  return static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

double exact_cpu_seconds(pid_t pid, const procfs::Stat& stat) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0) {
    return seconds_of_ticks(stat.user + stat.kernel);
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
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

/// By how much the sum of the members' resident sizes overstates their memory. Mapped files count
/// as those of the member that has most, so that other programs on the machine change nothing.
std::uint64_t bytes_counted_twice(const std::vector<pid_t>& members) {
  if (members.size() < 2) return 0;
  std::uint64_t resident = 0;
  std::uint64_t own = 0;
  std::uint64_t files = 0;
  for (const pid_t pid : members) {
    const std::string rollup = procfs::read(pid, "smaps_rollup");
    const std::uint64_t share = procfs::field(rollup, "Pss_Anon");
    if (share == 0) continue;  // Ended, or another user's.
    const std::string status = procfs::read(pid, "status");
    resident += procfs::field(status, "VmRSS");
    own += share + procfs::field(rollup, "Pss_Shmem");
    files = std::max(files, procfs::field(status, "RssFile"));
  }
  return (resident - std::min(resident, own + files)) * kibibyte;
}

/// Makes VmHWM start again from the present size.
bool reset_peak_memory(pid_t pid) {
  std::ofstream file(fmt::format("/proc/{}/clear_refs", pid));
  return static_cast<bool>(file << '5' << std::flush);
}

}  // namespace

class Meter::State {
 public:
  State(pid_t keeper, Switches switches) : keeper_(keeper), switches_(switches), tree_(keeper) {
    const std::vector<pid_t> members = tree_.descendants();
    // The kernel's own peak misses nothing between samples, but peaks of several do not add up.
    if (members.size() == 1 && reset_peak_memory(members.front())) peak_kept_for_ = members.front();
    if (switches_ == Switches::count) scheduling_ = scheduling_of(members);
    start_ = cpu_time_of(keeper_, members);
    sample(members);
    sampler_ = std::jthread([this](const std::stop_token& stop) { keep_sampling(stop); });
  }

  Usage finish() {
    sampler_ = {};
    const std::vector<pid_t> members = tree_.descendants();
    const CpuTime end = cpu_time_of(keeper_, members);
    const double total = std::max(0.0, end.total - start_.total);
    const double user = std::max(0.0, end.user - start_.user);
    const double ticked = user + std::max(0.0, end.kernel - start_.kernel);
    usage_.seconds = std::chrono::duration<double>(end.at - start_.at).count();
    usage_.user_seconds = ticked > 0 ? total * user / ticked : total;
    usage_.kernel_seconds = std::max(0.0, total - usage_.user_seconds);
    sample(members);
    usage_.peak_memory_bytes -= std::min(usage_.peak_memory_bytes, bytes_counted_twice(members));
    if (switches_ == Switches::count) {
      usage_.context_switches = switches_between(scheduling_, scheduling_of(members), total);
    }
    return usage_;
  }

 private:
  void keep_sampling(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    const auto stopped = [&] { return stop.stop_requested(); };
    while (!pause.wait_for(lock, stop, std::chrono::milliseconds(200), stopped)) {
      sample(tree_.descendants());
    }
  }

  void sample(const std::vector<pid_t>& members) {
    std::uint64_t memory = 0;
    std::uint64_t threads = 0;
    for (const pid_t pid : members) {
      const std::string status = procfs::read(pid, "status");
      memory += procfs::field(status, pid == peak_kept_for_ ? "VmHWM" : "VmRSS") * kibibyte;
      threads += procfs::field(status, "Threads");
    }
    usage_.peak_memory_bytes = std::max(usage_.peak_memory_bytes, memory);
    usage_.peak_threads = std::max(usage_.peak_threads, threads);
  }

  pid_t keeper_;
  Switches switches_;
  procfs::Tree tree_;
  pid_t peak_kept_for_ = 0;
  SchedulingByThread scheduling_;
  CpuTime start_;
  Usage usage_;
  std::jthread sampler_;
};

Meter::Meter(pid_t keeper, Switches switches) : state_(std::make_unique<State>(keeper, switches)) {}
Meter::~Meter() = default;
Usage Meter::finish() { return state_->finish(); }

}  // namespace tandem::process
