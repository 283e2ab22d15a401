#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/subscription.hpp"

namespace tandem::flux::detail {

template <class T>
struct Signal {
  std::optional<T> item;  // without one it is the end
  Error error;
};

/// A subscriber that queues its signals for another thread to take.
template <class T>
class Recording {
 public:
  /// It cancels after `most_items`, so that an endless source cannot hold the subscribing thread.
  Recording(Demand first_request, Demand most_items)
      : first_request_(first_request), items_left_(most_items) {}

  void on_subscribe(Subscription subscription) {
    subscription_ = std::move(subscription);
    if (first_request_ != 0) subscription_.request(first_request_);
  }

  void on_next(T&& item) {
    add({std::move(item), nullptr});
    if (--items_left_ == 0) subscription_.cancel();
  }

  void on_error(Error error) { add({std::nullopt, std::move(error)}); }
  void on_complete() { on_error(nullptr); }

  const Subscription& subscription() const { return subscription_; }

  std::optional<Signal<T>> take(Duration patience) {
    std::unique_lock lock(mutex_);
    const TimePoint until = after(std::chrono::steady_clock::now(), patience);
    if (!changed_.wait_until(lock, until, [this] { return !signals_.empty(); })) return {};
    Signal<T> signal = std::move(signals_.front());
    signals_.pop_front();
    return signal;
  }

 private:
  void add(Signal<T> signal) {
    const std::lock_guard lock(mutex_);
    signals_.push_back(std::move(signal));
    changed_.notify_one();
  }

  Demand first_request_;
  Demand items_left_;
  Subscription subscription_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Signal<T>> signals_;
};

}  // namespace tandem::flux::detail
