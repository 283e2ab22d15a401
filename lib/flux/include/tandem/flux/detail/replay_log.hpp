#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "tandem/flux/detail/channel.hpp"
#include "tandem/flux/detail/subscriber_list.hpp"
#include "tandem/flux/subscription.hpp"

namespace tandem::flux::detail {

template <class T>
class ReplayReader;

/// The items of one subscription to a replayed source: the last `history`, and older ones that a
/// reader still needs. The source stays within `history` items of the slowest reader. Thread-safe.
template <class T>
class ReplayLog {
 public:
  explicit ReplayLog(Demand history)
      : history_(history), prefetch_(history == 0 ? default_prefetch : history) {}

  void attach(const Subscription& subscription) {
    upstream_ = subscription;
    requested_.store(prefetch_);
    subscription.request(prefetch_);
  }

  void append(T&& item) {
    {
      const std::lock_guard lock(mutex_);
      if (!ended_) items_.push_back(std::move(item));
    }
    wake_readers();
    advance();
  }

  /// Only the first call counts.
  void end(Error error) {
    {
      const std::lock_guard lock(mutex_);
      if (std::exchange(ended_, true)) return;
      error_ = std::move(error);
    }
    wake_readers();
  }

  void join(const std::shared_ptr<ReplayReader<T>>& reader) {
    const std::lock_guard lock(mutex_);
    reader->position.store(std::max(first_, size() - history_));
    readers_.join(reader);
  }

  void leave(const ReplayReader<T>& reader) {
    readers_.leave(reader, false);
    advance();
  }

  struct Entry {
    const T* item;  // stays valid until its reader moves on
    bool ended;     // only without an item
    Error error;
  };

  Entry at(Demand position) const {
    const std::lock_guard lock(mutex_);
    if (position == size()) return {nullptr, ended_, error_};
    return {&items_[static_cast<std::size_t>(position - first_)], false, nullptr};
  }

  /// Forgets what nobody can read any more, and asks for as much as the slowest reader allows.
  void advance() {
    if (history_ == unbounded) return;
    std::unique_lock lock(mutex_);
    const auto readers = readers_.snapshot();
    Demand slowest = size();
    for (const auto& reader : *readers) slowest = std::min(slowest, reader->position.load());
    for (; first_ < std::min(slowest, size() - history_); ++first_) items_.pop_front();
    const Demand requested = requested_.load();
    const Demand batch = prefetch_ - prefetch_ / 4;
    const Demand more = (plus(slowest, prefetch_) - requested) / batch * batch;
    if (requested == 0 || more <= 0) return lock.unlock();
    requested_.store(requested + more);
    lock.unlock();
    upstream_.request(more);
  }

 private:
  Demand size() const { return first_ + std::ssize(items_); }

  void wake_readers() {
    const auto readers = readers_.snapshot();
    for (const auto& reader : *readers) reader->signal();
  }

  const Demand history_;
  const Demand prefetch_;
  Subscription upstream_;
  std::atomic<Demand> requested_{0};  // 0 until attached
  SubscriberList<ReplayReader<T>> readers_;
  mutable std::mutex mutex_;  // guards the rest
  std::deque<T> items_;
  Demand first_ = 0;
  bool ended_ = false;
  Error error_;
};

/// Copies items from the log as they are asked for.
template <class T>
class ReplayReader final : public Channel<T> {
 public:
  std::shared_ptr<ReplayLog<T>> log;  // set before `start`
  std::atomic<Demand> position{0};

 private:
  void on_idle() override {
    const Demand before = position.load();
    while (!this->stopped()) {
      const auto entry = log->at(position.load());
      if (entry.ended) this->close(entry.error);
      if (entry.item == nullptr || this->unmet() <= 0) break;
      if (Error error = attempt([&] { this->push(T(*entry.item)); })) return this->close(error);
      position.fetch_add(1);
    }
    if (position.load() != before) log->advance();
  }

  void on_discarded() override {
    if (const auto left = std::exchange(log, nullptr)) left->leave(*this);
  }
};

}  // namespace tandem::flux::detail
