#pragma once

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/schedulers/task_queue.hpp"
#include "tandem/flux/schedulers/timer_queue.hpp"

namespace tandem::flux {

/// Runs tasks on an Asio executor, where `block` is an error. Thread-safe. All its timers share one
/// Asio timer. Destroy it before the executor's context; that rejects the waiting tasks.
class AsioScheduler final : public Scheduler {
 public:
  explicit AsioScheduler(boost::asio::any_io_executor executor)
      : state_(std::make_shared<State>(std::move(executor))) {}

  ~AsioScheduler() override {
    std::unique_lock lock(state_->mutex);
    state_->timer.reset();
    while (Task* task = state_->pop_any()) {
      refuse(lock, *task);
      lock.lock();
    }
  }

  void post(Task& task) noexcept override {
    std::unique_lock lock(state_->mutex);
    state_->timer ? state_->make_ready(task) : refuse(lock, task);
  }

  void post_at(Task& task, TimePoint due) noexcept override {
    std::unique_lock lock(state_->mutex);
    if (!state_->timer) return refuse(lock, task);
    const bool earliest = state_->timers.empty() || due < state_->timer->expiry();
    state_->timers.push(task, due);
    if (earliest) state_->arm();
  }

  bool cancel(Task& task) noexcept override {
    const std::lock_guard lock(state_->mutex);
    if (!state_->timers.remove(task)) return state_->ready.remove(task);
    // A wait for nothing would keep the context's `run` from returning.
    if (state_->timers.empty() && state_->timer) state_->timer->cancel();
    return true;
  }

 private:
  /// Shared with the handlers, which may outlive the scheduler. All of it is under the mutex.
  struct State : std::enable_shared_from_this<State> {
    explicit State(boost::asio::any_io_executor executor) : timer(std::move(executor)) {}

    Task* pop_any() { return ready.empty() ? timers.pop_due(TimePoint::max()) : ready.pop(); }

    void make_ready(Task& task) {
      ready.push(task);
      boost::asio::post(timer->get_executor(), [self = shared_from_this()] { self->run_one(); });
    }

    void run_one() {
      std::unique_lock lock(mutex);
      Task* task = ready.pop();
      lock.unlock();
      const NonBlockingScope scope;
      if (task != nullptr) task->run();
    }

    void arm() {
      timer->expires_at(timers.next_due());
      timer->async_wait([self = shared_from_this()](boost::system::error_code aborted) {
        if (!aborted) self->release_due();
      });
    }

    void release_due() {
      const std::lock_guard lock(mutex);
      if (!timer) return;
      const TimePoint now = std::chrono::steady_clock::now();
      while (Task* task = timers.pop_due(now)) make_ready(*task);
      if (!timers.empty()) arm();
    }

    std::mutex mutex;
    std::optional<boost::asio::steady_timer> timer;  // empty once stopped
    TaskQueue ready;
    TimerQueue timers;
  };

  static void refuse(std::unique_lock<std::mutex>& lock, Task& task) {
    lock.unlock();
    task.reject(detail::to_error(RejectedError("the scheduler has stopped")));
  }

  std::shared_ptr<State> state_;
};

}  // namespace tandem::flux
