#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tandem/flux/errors.hpp"

namespace tandem::flux {

using Duration = std::chrono::steady_clock::duration;
using TimePoint = std::chrono::steady_clock::time_point;

/// Work for a scheduler. It lives in its operation, so posting it allocates nothing. Each post ends
/// in exactly one of `run`, `reject` and a `Scheduler::cancel` that returns true; the task may be
/// posted again or destroyed during any of them.
class Task {
 public:
  virtual void run() noexcept = 0;
  /// The scheduler is full or has stopped.
  virtual void reject(Error error) noexcept = 0;

  /// For the scheduler's own use; TaskQueue and TimerQueue keep their state here.
  struct Links {
    const void* queue = nullptr;
    Task* previous = nullptr;
    Task* next = nullptr;
    std::size_t position = 0;
  } links;

 protected:
  Task() = default;
  ~Task() = default;
};

/// Decides where and when tasks run. It must outlive the pipelines that use it. Tasks need no
/// order among themselves: operators keep their own signals in sequence.
class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  virtual ~Scheduler() = default;

  virtual void post(Task& task) noexcept = 0;
  virtual void post_at(Task& task, TimePoint due) noexcept = 0;

  /// Withdraws a waiting task. It returns false for one that is not waiting, and may for one that
  /// came through `post`.
  virtual bool cancel(Task& task) noexcept = 0;

  virtual TimePoint now() const noexcept { return std::chrono::steady_clock::now(); }
};

/// While one exists, its thread is an event-loop thread, on which `block` is an error.
class NonBlockingScope {
 public:
  NonBlockingScope() { ++depth(); }
  NonBlockingScope(const NonBlockingScope&) = delete;
  NonBlockingScope& operator=(const NonBlockingScope&) = delete;
  ~NonBlockingScope() { --depth(); }

  static bool active() { return depth() != 0; }

 private:
  static int& depth() {
    static thread_local int scopes = 0;
    return scopes;
  }
};

namespace detail {

inline void require_blocking_allowed(const char* message) {
  if (NonBlockingScope::active()) throw BlockingError(message);
}

/// Saturates, so that Duration::max() means never. A negative wait is none.
inline TimePoint after(TimePoint start, Duration wait) {
  wait = std::max(wait, Duration::zero());
  return start > TimePoint::max() - wait ? TimePoint::max() : start + wait;
}

/// The settings of most operators that keep time.
struct Timing {
  Duration duration;
  Scheduler* scheduler;

  TimePoint from_now() const { return after(scheduler->now(), duration); }
};

}  // namespace detail
}  // namespace tandem::flux
