#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/connect.hpp"

namespace tandem::flux::detail {

/// Lets any thread end a sequence whose items come from another. An end that meets an item is sent
/// after it, and only the first end counts.
class Serializer {
 public:
  template <class R, class T>
  void next(R& out, T&& item) {
    if ((state_.fetch_or(emitting) & ending) != 0) return;
    out.on_next(std::forward<T>(item));
    if ((state_.fetch_and(~emitting) & ending) != 0) signal_end(out, std::move(error_));
  }

  template <class R>
  void end(R& out, Error error) {
    if (claimed_.exchange(true)) return;
    error_ = std::move(error);
    if ((state_.fetch_or(ending) & emitting) == 0) signal_end(out, std::move(error_));
  }

  bool ended() const { return claimed_.load(std::memory_order_relaxed); }

 private:
  static constexpr unsigned emitting = 1, ending = 2;

  std::atomic<unsigned> state_{0};
  std::atomic<bool> claimed_{false};
  Error error_;
};

}  // namespace tandem::flux::detail
