#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace tandem::app {

/// A total that any thread adds to. Each CPU has a share on a cache line of its own, so that
/// counting does not make cores wait for each other.
class Counter {
 public:
  void add(std::uint64_t amount = 1) {
    shares_[static_cast<unsigned>(::sched_getcpu()) % shares_.size()].value.fetch_add(
        amount, std::memory_order_relaxed);
  }

  void add(std::chrono::nanoseconds time) { add(static_cast<std::uint64_t>(time.count())); }

  std::uint64_t total() const {
    std::uint64_t sum = 0;
    for (const Share& share : shares_) sum += share.value.load(std::memory_order_relaxed);
    return sum;
  }

 private:
  struct alignas(64) Share {
    std::atomic<std::uint64_t> value{0};
  };

  std::array<Share, 32> shares_;
};

}  // namespace tandem::app
