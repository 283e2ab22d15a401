#pragma once

#include <atomic>
#include <thread>

#include "measure.hpp"
#include "tandem/flux/scheduler.hpp"

namespace tandem::bench {

/// Counts the tasks that have ended, on any threads.
struct Tally {
  std::atomic<Number> ended{0};
  std::atomic<bool> rejected{false};

  /// It spins, so that the time is the scheduler's and not that of waking this thread.
  void wait_for(Number count) const {
    while (ended.load() != count) std::this_thread::yield();
  }
};

struct CountingTask final : flux::Task {
  Tally* tally = nullptr;

  void run() noexcept override { ++tally->ended; }

  void reject(flux::Error /*error*/) noexcept override {
    tally->rejected = true;
    run();
  }
};

}  // namespace tandem::bench
