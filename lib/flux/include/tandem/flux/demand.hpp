#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

namespace tandem::flux {

/// A number of items asked for. Demand adds up, and saturates at `unbounded`.
using Demand = std::int64_t;

inline constexpr Demand unbounded = std::numeric_limits<Demand>::max();
inline constexpr Demand default_prefetch = 256;
inline constexpr Demand inner_prefetch = 32;
inline constexpr Demand default_concurrency = 256;

namespace detail {

constexpr Demand plus(Demand a, Demand b) { return a > unbounded - b ? unbounded : a + b; }
constexpr Demand times(Demand a, Demand b) { return a > unbounded / b ? unbounded : a * b; }

/// What is left of `total` after `used` items.
constexpr Demand remaining(Demand total, Demand used) {
  return total == unbounded ? unbounded : total - used;
}

/// Returns the total from before.
inline Demand add_demand(std::atomic<Demand>& total, Demand n) {
  Demand before = total.load();
  while (before != unbounded && !total.compare_exchange_weak(before, plus(before, n))) {
  }
  return before;
}

/// Counts consumed items, and says when three quarters of a prefetch are to be asked for again.
class Refill {
 public:
  explicit Refill(Demand prefetch) : batch_(prefetch - prefetch / 4) {}

  /// Returns the demand to pass upstream now, usually none.
  Demand consume() {
    if (++consumed_ != batch_) return 0;
    consumed_ = 0;
    return batch_;
  }

 private:
  Demand batch_;
  Demand consumed_ = 0;
};

}  // namespace detail
}  // namespace tandem::flux
