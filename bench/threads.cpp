// What a thread costs, beside a task on an event loop: to start, to switch to, and to keep waiting.

#include <sched.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <chrono>
#include <condition_variable>
#include <fstream>
#include <latch>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "allocations.hpp"
#include "measure.hpp"
#include "tandem/flux/asio/scheduler.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/sources/delay.hpp"
#include "tandem/flux/sources/generate.hpp"

namespace tandem::bench {
namespace {

constexpr Number waiters = 1'000;
constexpr Number turns = 1'000;

struct Loop {
  boost::asio::io_context context{1};
  flux::AsioScheduler scheduler{context.get_executor()};

  void run() {
    context.restart();
    context.run();
  }
};

void check_runs(benchmark::State& state, Number runs, Number per_iteration) {
  report_items(state, per_iteration);
  if (runs != state.iterations() * per_iteration) fail(state, "some work did not run");
}

void create_thread(benchmark::State& state) {
  Number runs = 0;
  for ([[maybe_unused]] auto iteration : state) std::thread([&runs] { ++runs; }).join();
  check_runs(state, runs, 1);
}

void create_task(benchmark::State& state) {
  Loop loop;
  Number runs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (Number i = 0; i < turns; ++i) {
      flux::from_callable([&runs] { ++runs; }) | flux::subscribe_on(loop.scheduler) |
          flux::subscribe();
    }
    loop.run();
  }
  check_runs(state, runs, turns);
}

/// Keeps this thread, and those it starts, on one CPU: on two, they would wake and never switch.
class OnOneCpu {
 public:
  OnOneCpu() {
    sched_getaffinity(0, sizeof(before_), &before_);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    pinned_ = sched_setaffinity(0, sizeof(one), &one) == 0;
  }
  ~OnOneCpu() { sched_setaffinity(0, sizeof(before_), &before_); }

  bool pinned() const { return pinned_; }

 private:
  cpu_set_t before_{};
  bool pinned_ = false;
};

void switch_thread(benchmark::State& state) {
  const OnOneCpu cpu;
  if (!cpu.pinned()) return fail(state, "the thread cannot be pinned to a CPU");
  std::mutex mutex;
  std::condition_variable changed;
  Number runs = 0;
  const auto take_turns = [&](Number side) {
    for (Number i = 0; i < turns; ++i) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return runs % 2 == side; });
      ++runs;
      lock.unlock();
      changed.notify_one();
    }
  };
  for ([[maybe_unused]] auto iteration : state) {
    const std::jthread other(take_turns, 1);
    take_turns(0);
  }
  check_runs(state, runs, 2 * turns);
}

/// Gives way to the loop's other task after each turn.
struct YieldingTask final : flux::Task {
  YieldingTask(flux::Scheduler& on, Number& counter) : scheduler(on), runs(counter) {}

  void run() noexcept override {
    ++runs;
    if (--left != 0) scheduler.post(*this);
  }
  void reject(flux::Error /*error*/) noexcept override {}

  flux::Scheduler& scheduler;
  Number& runs;
  Number left = turns;
};

void switch_task(benchmark::State& state) {
  Loop loop;
  Number runs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    YieldingTask one(loop.scheduler, runs);
    YieldingTask other(loop.scheduler, runs);
    loop.scheduler.post(one);
    loop.scheduler.post(other);
    loop.run();
  }
  check_runs(state, runs, 2 * turns);
}

/// From the page tables: before Linux 6.2, the kernel's counters miss a waiting thread's pages.
Number resident_bytes() {
  std::ifstream rollup("/proc/self/smaps_rollup");
  for (std::string word; rollup >> word && word != "Rss:";) {
  }
  Number kibibytes = 0;
  rollup >> kibibytes;
  return kibibytes * 1024;
}

void report_memory(benchmark::State& state, Number bytes) {
  report_items(state, waiters);
  state.counters["bytes_each"] = static_cast<double>(bytes) / waiters;
  if (bytes <= 0) fail(state, "no memory use could be seen");
}

/// Resident memory, which leaves out the kernel's own stack and records for each thread.
void memory_thread(benchmark::State& state) {
  Number bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    std::latch started(waiters);
    std::latch released(1);
    std::vector<std::jthread> threads;
    threads.reserve(waiters);
    const Number before = resident_bytes();
    bool refused = false;
    try {
      for (Number i = 0; i < waiters; ++i) {
        threads.emplace_back([&] {
          started.count_down();
          released.wait();
        });
      }
      started.wait();
    } catch (const std::system_error&) {
      refused = true;
    }
    bytes = resident_bytes() - before;
    released.count_down();
    if (refused) return fail(state, "the system refused to start 1,000 threads");
  }
  report_memory(state, bytes);
}

/// The heap memory of a pipeline that waits for a timer, with its share of the timer queue.
void memory_task(benchmark::State& state) {
  Number bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Loop loop;
    std::vector<flux::Disposable> waiting(waiters);
    bytes = count_allocations([&] {
              for (flux::Disposable& one : waiting) {
                one = flux::delay(std::chrono::hours(1), loop.scheduler) | flux::subscribe();
              }
            }).bytes;
    for (const flux::Disposable& one : waiting) one.dispose();
  }
  report_memory(state, bytes);
}

}  // namespace

void add_thread_cases() {
  add_timed("create/thread", create_thread);
  add_timed("create/task", create_task);
  add_timed("switch/thread", switch_thread);
  add_timed("switch/task", switch_task);
  add_timed("memory/thread", memory_thread);
  add_timed("memory/task", memory_task);
}

}  // namespace tandem::bench
