#pragma once

#include "tandem/app/application.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::app {

/// The threads that run blocking handlers, and what becomes of a request when all are busy.
/// Thread-safe.
class WorkerPool {
 public:
  enum class Size : bool {
    bounded,    ///< `--pool` threads, which start as they are needed, and stay.
    unbounded,  ///< A thread for each task, at once.
  };

  /// A bounded pool starts its first thread here, and throws as std::thread does if that fails.
  WorkerPool(Application& application, Size size);

  /// Sheds `task` by its `reject`, has it `await_place` and post itself, or posts it.
  template <class Task>
  void submit(Task& task) {
    if (is_bounded && app.spec().shed && !task.reserve_room()) return task.reject(nullptr);
    holds_back ? task.await_place() : threads->post(task);
  }

  Application& app;
  const bool is_bounded;
  /// With `--queue` and no `--shed`, a request needs one of `places` before it is posted.
  const bool holds_back;
  wait::Semaphore places;
  wait::ThreadContext context;
  const std::unique_ptr<flux::Scheduler> threads;
};

/// Counts one turn on a worker: the time that it was queued, and the time until this is destroyed.
class WorkerTurn {
 public:
  WorkerTurn(Counters& counters, TimePoint queued_at) : counters_(counters) {
    const TimePoint now = Clock::now();
    counters.queue_waits.add();
    counters.queue_wait_ns.add(now - queued_at);
    counters.worker_busy.begin_turn(now);
  }
  WorkerTurn(const WorkerTurn&) = delete;
  WorkerTurn& operator=(const WorkerTurn&) = delete;
  ~WorkerTurn() { counters_.worker_busy.end_turn(Clock::now()); }

 private:
  Counters& counters_;
};

}  // namespace tandem::app
