#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/errors.hpp"

namespace tandem::flux::detail {

/// The first of the errors that any threads report, for one reader.
class FirstError {
 public:
  /// False for all but the first.
  bool set(Error error) {
    if (claimed_.exchange(true)) return false;
    error_ = std::move(error);
    ready_.store(true);
    return true;
  }

  explicit operator bool() const { return ready_.load(); }

  /// Only once there is one.
  Error take() { return std::move(error_); }

 private:
  std::atomic<bool> claimed_{false};
  std::atomic<bool> ready_{false};
  Error error_;
};

}  // namespace tandem::flux::detail
