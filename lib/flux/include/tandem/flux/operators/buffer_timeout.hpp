#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/first_error.hpp"
#include "tandem/flux/detail/inbox.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

struct Batching : Timing {
  Demand size;
};

/// A new batch moves the deadline but not the timer, which sets itself again if it is early.
template <class S, class How, class R>
class BufferTimeoutOperation : public Actor<BufferTimeoutOperation<S, How, R>, R> {
  using Batch = std::vector<ItemOf<S>>;

 public:
  BufferTimeoutOperation(S&& source, How how, R& out)
      : Actor<BufferTimeoutOperation, R>(&out),
        how_(how),
        task_(*this, *how.scheduler),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    dispatch();
    if (!this->stopped()) upstream_.start();
  }

  /// The source is asked outside the drain lock, so that batches flow even while it blocks.
  void dispatch() {
    this->drain();
    const Demand allowed = allowed_.load();
    Demand asked = asked_.load();
    while (asked < allowed && !asked_.compare_exchange_weak(asked, allowed)) {
    }
    if (asked < allowed) upstream_.request(remaining(allowed, asked));
  }

  void on_next(ItemOf<S>&& item) {
    std::unique_lock lock(mutex_);
    if (open_.empty()) deadline_ = how_.from_now();
    open_.push_back(std::move(item));
    if (std::ssize(open_) == how_.size) return flush(lock);
    if (!std::exchange(timer_set_, true)) set_timer(lock);
  }

  void on_due() {
    std::unique_lock lock(mutex_);
    if (!open_.empty() && deadline_ > task_.now()) return set_timer(lock);
    timer_set_ = false;
    flush(lock);
  }

  void on_complete() {
    task_.stop();
    std::unique_lock lock(mutex_);
    flush(lock);
    completed_.store(true);
    this->signal();
  }

  void on_error(Error error) {
    cancel_upstream();
    if (error_.set(std::move(error))) this->signal();
  }

  void on_rejected(Error error) { on_error(std::move(error)); }

  void step() {
    const bool ended = completed_.load() || error_;
    while (this->can_emit()) {
      std::optional<Batch> batch = ready_.pop();
      if (!batch) break;
      delivered_ += std::ssize(*batch);
      this->emit(std::move(*batch));
    }
    if (ended && ready_.empty()) return this->finish(error_ ? error_.take() : nullptr);
    allowed_.store(plus(delivered_, times(std::min(this->credit(), batches_ahead), how_.size)));
  }

  void cancel_upstream() {
    task_.stop();
    upstream_.cancel();
  }

  void discard() { ready_.clear(); }

 private:
  static constexpr Demand batches_ahead = 4;

  // These two unlock.

  void flush(std::unique_lock<std::mutex>& lock) {
    if (open_.empty()) return lock.unlock();
    ready_.push(std::exchange(open_, {}));
    lock.unlock();
    this->signal();
  }

  void set_timer(std::unique_lock<std::mutex>& lock) {
    const TimePoint due = deadline_;
    lock.unlock();
    task_.set(due);
  }

  How how_;
  std::mutex mutex_;  // guards the next three
  Batch open_;
  TimePoint deadline_;
  bool timer_set_ = false;
  Inbox<Batch> ready_;
  std::atomic<bool> completed_{false};
  FirstError error_;
  Demand delivered_ = 0;  // in items, as are the next two
  std::atomic<Demand> allowed_{0};
  std::atomic<Demand> asked_{0};
  ScheduledTask<BufferTimeoutOperation> task_;
  OperationOf<S, BufferTimeoutOperation> upstream_;
};

}  // namespace detail

/// A std::vector of each `size` items, or of fewer once `time` has passed since the first of them.
/// A batch waits for demand, and the source is asked for at most four batches ahead. An error drops
/// the batch that is still open.
///
///     -1-2-3-4--------5|   buffer_timeout(3, 5)   -----[1 2 3]--[4]--[5]|
inline auto buffer_timeout(Demand size, Duration time, Scheduler& scheduler) {
  detail::require(size > 0, "buffer_timeout: the size must be positive");
  return Operator{[how = detail::Batching{{time, &scheduler}, size}]<class S>(S source) {
    return detail::Lifted<detail::BufferTimeoutOperation, S, detail::Batching,
                          std::vector<ItemOf<S>>, false>{{}, std::move(source), how};
  }};
}

}  // namespace tandem::flux
