#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/detail/fifo.hpp"

namespace tandem::flux::detail {

/// A queue for any threads, without a limit of its own.
template <class T>
class Inbox {
 public:
  void push(T&& item) {
    const std::lock_guard lock(mutex_);
    items_.push(std::move(item));
  }

  std::optional<T> pop() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return std::nullopt;
    return items_.pop();
  }

  bool empty() const {
    const std::lock_guard lock(mutex_);
    return items_.empty();
  }

  void clear() {
    while (pop()) {
    }
  }

 private:
  mutable std::mutex mutex_;
  Fifo<T> items_;
};

}  // namespace tandem::flux::detail
