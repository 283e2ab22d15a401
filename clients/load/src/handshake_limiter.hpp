#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "clock.hpp"

namespace tandem::load {

/// One thread's TLS handshakes, and how many of them are of use at once.
///
/// Handshakes delay replies at both ends. If each request that then finds no free connection began
/// another, they would feed on themselves. So only as many are under way as the thread could
/// compute while it waits for one, which is more for a server that is distant or silent.
class HandshakeLimiter {
 public:
  void begin(Time now) {
    if (under_way_++ == 0) quiet_since_ = now;
    last_begun_ = now;
  }
  /// It `took` so long since dialling, of which `computed` went on this end's work.
  void complete(Time now, Duration took, Duration computed) {
    --under_way_;
    quiet_since_ = now;
    const bool is_first = !std::exchange(is_measured_, true);
    wait_ = is_first ? took - computed : std::min(wait_, took - computed);
    cost_ = is_first ? computed : std::min(cost_, computed);
  }
  void abandon() { --under_way_; }
  void add_work(Duration computed) { work_ += computed; }

  /// From when one more is of use, unless one ends sooner.
  Time room_at() const {
    const Duration queued = cost_ * under_way_;
    return queued <= wait_ ? Time::min() : quiet_since_ + queued;
  }
  /// From when none delays replies: they have ended, or wait for something other than a CPU.
  Time settled_at() const { return under_way_ == 0 ? Time::min() : last_begun_ + 8 * cost_; }
  /// This end's work on one.
  Duration cost() const { return cost_; }
  /// The time that the thread has spent computing them.
  Duration work() const { return work_; }

 private:
  std::ptrdiff_t under_way_ = 0;
  Time quiet_since_{};
  Time last_begun_{};
  bool is_measured_ = false;
  // The least seen of each, or a guess.
  Duration wait_{};
  Duration cost_ = std::chrono::milliseconds(1);
  Duration work_{};
};

}  // namespace tandem::load
