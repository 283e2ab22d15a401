#pragma once

#include <algorithm>
#include <mutex>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/schedulers/timer_queue.hpp"

namespace tandem::flux {

/// A clock that moves only when told to, for tests. Tasks run inside `advance_by` and `run_due`:
/// posted ones first, and timers in order of time and then of arrival. Any thread may post.
/// Destroying it rejects what is left.
class VirtualTime final : public Scheduler {
 public:
  ~VirtualTime() override {
    while (Task* task = pop_due(TimePoint::max())) {
      task->reject(detail::to_error(RejectedError("the scheduler has stopped")));
    }
  }

  void post(Task& task) noexcept override {
    const std::lock_guard lock(mutex_);
    tasks_.push(task, TimePoint::min());
  }

  void post_at(Task& task, TimePoint due) noexcept override {
    const std::lock_guard lock(mutex_);
    tasks_.push(task, std::max(due, now_));
  }

  bool cancel(Task& task) noexcept override {
    const std::lock_guard lock(mutex_);
    return tasks_.remove(task);
  }

  TimePoint now() const noexcept override {
    const std::lock_guard lock(mutex_);
    return now_;
  }

  Duration elapsed() const { return now().time_since_epoch(); }

  /// Whether no task waits, due or not.
  bool idle() const {
    const std::lock_guard lock(mutex_);
    return tasks_.empty();
  }

  void advance_by(Duration time) {
    const TimePoint until = detail::after(now(), time);
    while (Task* task = pop_due(until)) task->run();
  }

  void run_due() { advance_by(Duration::zero()); }

 private:
  /// Moves the clock to the task's time or, without one, to `until`.
  Task* pop_due(TimePoint until) {
    const std::lock_guard lock(mutex_);
    now_ = std::max(now_, std::min(until, tasks_.next_due()));
    return tasks_.pop_due(until);
  }

  mutable std::mutex mutex_;
  TimerQueue tasks_;
  TimePoint now_;
};

}  // namespace tandem::flux
