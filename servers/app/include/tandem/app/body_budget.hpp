#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace tandem::app {

/// The most of one request's body that the server gathers before it lets the rest flow through.
inline constexpr std::size_t most_gathered = std::size_t{16} << 20;

/// The memory that the streams of one HTTP/2 connection share for gathering bodies. A stream that
/// finds no room does not wait for any: its body flows through sooner. Thread-safe.
class BodyBudget {
 public:
  /// What a stream may gather without asking.
  static constexpr std::size_t free_share = std::size_t{16} << 10;

  bool try_take(std::size_t bytes) {
    std::size_t left = left_.load(std::memory_order_relaxed);
    while (left >= bytes) {
      if (left_.compare_exchange_weak(left, left - bytes, std::memory_order_relaxed)) return true;
    }
    return false;
  }
  void give_back(std::size_t bytes) { left_.fetch_add(bytes, std::memory_order_relaxed); }

 private:
  std::atomic<std::size_t> left_{2 * most_gathered};
};

using SharedBudget = std::shared_ptr<BodyBudget>;

}  // namespace tandem::app
