#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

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

/// The total time that workers have been busy, turns under way included. Thread-safe.
class BusyTime {
 public:
  using Clock = std::chrono::steady_clock;

  void begin_turn(Clock::time_point now) { change(1, now); }
  void end_turn(Clock::time_point now) { change(-1, now); }

  Clock::duration total() const {
    const std::lock_guard lock(mutex_);
    return total_ + busy_ * (Clock::now() - changed_at_);
  }

 private:
  void change(std::int64_t by, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    total_ += busy_ * (now - changed_at_);
    changed_at_ = now;
    busy_ += by;
  }

  mutable std::mutex mutex_;
  std::int64_t busy_ = 0;
  Clock::time_point changed_at_;
  Clock::duration total_{};
};

}  // namespace tandem::app
