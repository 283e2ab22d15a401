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

/// A fixture has a `scheduler`, and `pump()` for one whose tasks run on the caller's thread.
template <auto Get>
struct SharedFixture {
  flux::Scheduler& scheduler = Get();

  static void pump() {}
};

struct VirtualFixture {
  flux::VirtualTime scheduler;

  void pump() { scheduler.run_due(); }
};

struct AsioFixture {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  flux::AsioScheduler scheduler{context.get_executor()};
  std::jthread loop{[this] { context.run(); }};

  ~AsioFixture() { context.stop(); }
  static void pump() {}
};

constexpr Number burst_size = 10'000;

/// Each iteration submits `Count` tasks and waits until all have run.
template <class Fixture, Number Count, bool AsTimers>
void time_burst(benchmark::State& state) {
  TaskCounter counter;
  std::vector<CountingTask> tasks(Count);
  for (CountingTask& task : tasks) task.counter = &counter;
  Fixture fixture;
  for ([[maybe_unused]] auto iteration : state) {
    counter.ended = 0;
    const flux::TimePoint due = AsTimers ? fixture.scheduler.now() : flux::TimePoint();
    for (CountingTask& task : tasks) {
      AsTimers ? fixture.scheduler.post_at(task, due) : fixture.scheduler.post(task);
    }
    fixture.pump();
    counter.wait_for(Count);
  }
  report_items(state, Count);
  if (counter.rejected) fail(state, "a task was rejected");
}

/// The life of most timeouts: set among many others, and cancelled before it is due.
template <class Fixture>
void time_cancelled_timers(benchmark::State& state) {
  TaskCounter counter;
  std::vector<CountingTask> tasks(burst_size);
  for (CountingTask& task : tasks) task.counter = &counter;
  Fixture fixture;
  const flux::TimePoint later = fixture.scheduler.now() + std::chrono::hours(1);
  std::minstd_rand random(1);
  Number missed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (CountingTask& task : tasks)
      fixture.scheduler.post_at(task, later + flux::Duration(random()));
    for (CountingTask& task : tasks) missed += fixture.scheduler.cancel(task) ? 0 : 1;
  }
  report_items(state, burst_size);
  if (missed != 0) fail(state, "a timer could not be cancelled");
}

template <class Fixture>
void add_posting(const std::string& name) {
  add_timed("scheduler_throughput/" + name, time_burst<Fixture, burst_size, false>);
  add_timed("scheduler_latency/" + name, time_burst<Fixture, 1, false>);
}

template <class Fixture>
void add_scheduler(const std::string& name) {
  add_posting<Fixture>(name);
  add_timed("scheduler_timer/" + name + "/fired", time_burst<Fixture, burst_size, true>);
  add_timed("scheduler_timer/" + name + "/cancelled", time_cancelled_timers<Fixture>);
}

}  // namespace

void add_scheduler_cases() {
  add_posting<SharedFixture<flux::schedulers::immediate>>("immediate");
  add_scheduler<SharedFixture<flux::schedulers::single>>("single");
  add_scheduler<SharedFixture<flux::schedulers::parallel>>("parallel");
  add_scheduler<SharedFixture<flux::schedulers::bounded_elastic>>("bounded_elastic");
  add_scheduler<AsioFixture>("asio");
  add_scheduler<VirtualFixture>("virtual_time");
}

}  // namespace tandem::bench
