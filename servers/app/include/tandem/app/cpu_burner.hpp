#pragma once

#include <chrono>
#include <functional>

#include "tandem/app/reply.hpp"

namespace tandem::app {

/// No clock of this machine can time a `cpu` step.
class CoarseClock : public HttpError {
 public:
  explicit CoarseClock(std::chrono::nanoseconds tick);
};

/// Uses a given amount of the calling thread's CPU time, however often it is preempted.
/// Thread-safe.
class CpuBurner {
 public:
  using Time = std::chrono::nanoseconds;

  struct Clocks {
    std::function<Time()> wall;
    std::function<Time()> thread_cpu;
  };

  /// Tries the clocks out, since a kernel may claim a resolution that they lack. Throws
  /// CoarseClock.
  explicit CpuBurner(Clocks clocks);
  static const CpuBurner& of_this_machine();

  void burn(Time amount) const;

 private:
  Time shortest_wall_step() const;
  bool cpu_clock_is_fine() const;
  void spin(Time wall_time) const;
  void burn_by_cpu_clock(Time amount) const;
  void burn_by_wall_steps(Time amount) const;

  Clocks clocks_;
  Time longest_own_step_{};
  bool trusts_cpu_clock_ = false;
};

}  // namespace tandem::app
