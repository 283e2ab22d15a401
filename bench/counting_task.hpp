#pragma once

#include <atomic>
#include <thread>

#include "measure.hpp"
#include "tandem/flux/scheduler.hpp"

namespace tandem::bench {

/// Counts the tasks that have ended, on any threads.
struct TaskCounter {
  std::atomic<Number> ended{0};
  std::atomic<bool> rejected{false};

  /// It spins, so that the time is the scheduler's and not that of waking this thread.
  void wait_for(Number count) const {
    while (ended.load() != count) std::this_thread::yield();
  }
};

struct CountingTask final : flux::Task {
  TaskCounter* counter = nullptr;

  void run() noexcept override { ++counter->ended; }

  void reject(flux::Error /*error*/) noexcept override {
    counter->rejected = true;
    run();
  }
};

}  // namespace tandem::bench
