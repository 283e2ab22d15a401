#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/first_error.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class How, class R>
class SampleOperation : public Actor<SampleOperation<S, How, R>, R> {
  using T = ItemOf<S>;

 public:
  SampleOperation(S&& source, How timing, R& out)
      : Actor<SampleOperation, R>(&out),
        timing_(timing),
        task_(*this, *timing.scheduler),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    task_.set(due_ = timing_.from_now());
    upstream_.request(unbounded);
    this->drain();
    if (!this->stopped()) upstream_.start();
  }

  void on_next(T&& item) {
    std::unique_lock lock(mutex_);
    [[maybe_unused]] const auto replaced = std::move(latest_);  // destroyed outside the lock
    latest_.emplace(std::move(item));
    lock.unlock();
  }

  void on_due() {
    ticked_.store(true);
    this->signal();
    task_.set(due_ = after(due_, timing_.duration));
  }

  void on_complete() {
    task_.stop();
    completed_.store(true);
    this->signal();
  }

  void on_error(Error error) {
    if (error_.set(std::move(error))) this->signal();
  }

  void on_rejected(Error error) { on_error(std::move(error)); }

  void step() {
    if (error_) return this->finish(error_.take());
    const bool completed = completed_.load();
    if (!ticked_.exchange(false) && !completed) return;
    std::unique_lock lock(mutex_);
    if (completed && latest_ && !this->can_emit()) return;
    std::optional<T> item = std::move(latest_);
    latest_.reset();
    lock.unlock();
    if (item && !this->can_emit()) {
      return this->finish(to_error(OverflowError("sample: a sample came without demand")));
    }
    if (item) this->emit(std::move(*item));
    if (completed) this->finish();
  }

  void cancel_upstream() {
    task_.stop();
    upstream_.cancel();
  }

 private:
  How timing_;
  TimePoint due_;
  std::mutex mutex_;  // guards the next one
  std::optional<T> latest_;
  std::atomic<bool> ticked_{false};
  std::atomic<bool> completed_{false};
  FirstError error_;
  ScheduledTask<SampleOperation> task_;
  OperationOf<S, SampleOperation> upstream_;
};

}  // namespace detail

/// The latest item of each `period` that has one, and at completion the latest of the rest. It asks
/// its source for everything. A period that ends with an item and no demand is an OverflowError.
///
///     -1-2-3------4-5|   sample(4)   ----2---3------5|
inline auto sample(Duration period, Scheduler& scheduler) {
  detail::require(period > Duration::zero(), "sample: the period must be positive");
  return detail::lift<detail::SampleOperation>(detail::Timing{period, &scheduler});
}

}  // namespace tandem::flux
