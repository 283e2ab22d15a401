#pragma once

#include <algorithm>

#include "clock.hpp"

namespace tandem::load {

/// How hard one thread had to work in the window, and how long it did not run when it should have.
struct ThreadUsage {
  double cpu_share = 0;
  double busy_share = 0;  ///< Running, or waiting for a CPU to run on.
  Duration stalled{};

  /// Keeps the worse of each.
  void merge(const ThreadUsage& other) {
    cpu_share = std::max(cpu_share, other.cpu_share);
    busy_share = std::max(busy_share, other.busy_share);
    stalled = std::max(stalled, other.stalled);
  }
};

/// Measures the thread that calls it.
class ThreadUsageMeter {
 public:
  /// `spun` is the thread's total of CPU time that was only a way of waiting.
  void start(Time now, Duration spun) { start_ = read(now, spun); }
  void stop(Time now, Duration spun);
  /// The loop's turn came `delay` later than it could have.
  void note_delay(Duration delay) {
    if (delay > std::chrono::milliseconds(100)) usage_.stalled += delay;
  }

  const ThreadUsage& usage() const { return usage_; }

 private:
  struct Reading {
    Time wall;
    Duration running;
    Duration queued;
  };

  static Reading read(Time now, Duration spun);

  Reading start_{};
  ThreadUsage usage_;
};

}  // namespace tandem::load
