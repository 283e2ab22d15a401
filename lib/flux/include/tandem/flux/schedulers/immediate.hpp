#pragma once

#include "tandem/flux/scheduler.hpp"

namespace tandem::flux::schedulers {

/// Runs each task inside `post`. It cannot wait, and rejects timers.
inline Scheduler& immediate() {
  struct Immediate final : Scheduler {
    void post(Task& task) noexcept override { task.run(); }
    bool cancel(Task& /*task*/) noexcept override { return false; }

    void post_at(Task& task, TimePoint /*due*/) noexcept override {
      task.reject(detail::to_error(RejectedError("the immediate scheduler has no timers")));
    }
  };
  static Immediate scheduler;
  return scheduler;
}

}  // namespace tandem::flux::schedulers
