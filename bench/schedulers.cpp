// Each scheduler's throughput, hand-over latency and timer cost.

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <chrono>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "counting_task.hpp"
#include "tandem/flux/asio/scheduler.hpp"
#include "tandem/flux/schedulers/immediate.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"

namespace tandem::bench {
namespace {

/// A rig has a `scheduler`, and `pump()` for one whose tasks run on the caller's thread.
template <auto Get>
struct SharedRig {
  flux::Scheduler& scheduler = Get();

  static void pump() {}
};

struct VirtualRig {
  flux::VirtualTime scheduler;

  void pump() { scheduler.run_due(); }
};

struct AsioRig {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  flux::AsioScheduler scheduler{context.get_executor()};
  std::jthread loop{[this] { context.run(); }};

  ~AsioRig() { context.stop(); }
  static void pump() {}
};

constexpr Number burst_size = 10'000;

/// Each iteration submits `Count` tasks and waits until all have run.
template <class Rig, Number Count, bool AsTimers>
void time_burst(benchmark::State& state) {
  Tally tally;
  std::vector<CountingTask> tasks(Count);
  for (CountingTask& task : tasks) task.tally = &tally;
  Rig rig;
  for ([[maybe_unused]] auto iteration : state) {
    tally.ended = 0;
    const flux::TimePoint due = AsTimers ? rig.scheduler.now() : flux::TimePoint();
    for (CountingTask& task : tasks) {
      AsTimers ? rig.scheduler.post_at(task, due) : rig.scheduler.post(task);
    }
    rig.pump();
    tally.wait_for(Count);
  }
  report_items(state, Count);
  if (tally.rejected) fail(state, "a task was rejected");
}

/// The life of most timeouts: set among many others, and cancelled before it is due.
template <class Rig>
void time_cancelled_timers(benchmark::State& state) {
  Tally tally;
  std::vector<CountingTask> tasks(burst_size);
  for (CountingTask& task : tasks) task.tally = &tally;
  Rig rig;
  const flux::TimePoint later = rig.scheduler.now() + std::chrono::hours(1);
  std::minstd_rand random(1);
  Number missed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (CountingTask& task : tasks) rig.scheduler.post_at(task, later + flux::Duration(random()));
    for (CountingTask& task : tasks) missed += rig.scheduler.cancel(task) ? 0 : 1;
  }
  report_items(state, burst_size);
  if (missed != 0) fail(state, "a timer could not be cancelled");
}

template <class Rig>
void add_posting(const std::string& name) {
  add_timed("scheduler_throughput/" + name, time_burst<Rig, burst_size, false>);
  add_timed("scheduler_latency/" + name, time_burst<Rig, 1, false>);
}

template <class Rig>
void add_scheduler(const std::string& name) {
  add_posting<Rig>(name);
  add_timed("scheduler_timer/" + name + "/fired", time_burst<Rig, burst_size, true>);
  add_timed("scheduler_timer/" + name + "/cancelled", time_cancelled_timers<Rig>);
}

}  // namespace

void add_scheduler_cases() {
  add_posting<SharedRig<flux::schedulers::immediate>>("immediate");
  add_scheduler<SharedRig<flux::schedulers::single>>("single");
  add_scheduler<SharedRig<flux::schedulers::parallel>>("parallel");
  add_scheduler<SharedRig<flux::schedulers::bounded_elastic>>("bounded_elastic");
  add_scheduler<AsioRig>("asio");
  add_scheduler<VirtualRig>("virtual_time");
}

}  // namespace tandem::bench
