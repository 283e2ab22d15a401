#pragma once

#include "tandem/app/application.hpp"

namespace tandem::app {

/// The `--pool` threads. They start as they are needed, and stay. The first starts here, and it
/// throws as std::thread does if that fails.
std::unique_ptr<flux::Scheduler> make_worker_pool(const Application& app);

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
