#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
class Waiter {
 public:
  static void on_subscribe(const Subscription& subscription) { subscription.request(unbounded); }
  void on_next(T&& item) { last_.emplace(std::move(item)); }
  void on_complete() { on_error(nullptr); }

  void on_error(Error error) {
    const std::lock_guard lock(mutex_);
    error_ = std::move(error);
    ended_ = true;
    changed_.notify_one();  // under the lock, since the waiter destroys this once it wakes
  }

  std::optional<T> wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ended_; });
    lock.unlock();
    if (error_) std::rethrow_exception(error_);
    return std::move(last_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool ended_ = false;
  std::optional<T> last_;
  Error error_;
};

template <class S>
std::optional<ItemOf<S>> last_item(S source) {
  std::optional<ItemOf<S>> last;
  for_each_item(std::move(source), [&](ItemOf<S>&& item) { last.emplace(std::move(item)); });
  return last;
}

}  // namespace detail

/// Runs the pipeline, waits for its end, and gives its last item as a std::optional. Throws the
/// pipeline's error, or BlockingError on an event-loop thread.
inline auto block() {
  return Operator{[]<class S>(S source) {
    using T = ItemOf<S>;
    detail::require_blocking_allowed("block() would stall this event-loop thread");
    if constexpr (S::synchronous) {
      return detail::last_item(std::move(source));
    } else {
      if constexpr (detail::MayDrain<S>) {
        if (source.drainable()) return detail::last_item(detail::OnePass<S>{{}, std::move(source)});
      }
      detail::Waiter<T> waiter;
      detail::launch(std::move(source), &waiter);
      return waiter.wait();
    }
  }};
}

}  // namespace tandem::flux
