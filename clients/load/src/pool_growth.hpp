#pragma once

#include <cstddef>

#include "handshake_limiter.hpp"

namespace tandem::load {

/// When open load over TLS opens a connection for a request that finds none free.
///
/// The first such request gets one at once. But that handshake leaves a backlog, which the open
/// connections often clear sooner than more handshakes could. So they get a trial with no handshake
/// in their way, and the pool grows, by half, only if they do not catch up briskly.
class PoolGrowth {
 public:
  explicit PoolGrowth(const HandshakeLimiter& handshakes) : handshakes_(handshakes) {}

  /// For the oldest request, which fell `due`. If the answer is after `now`, ask again by then.
  Time next_opening(Time due, Time now, std::size_t connections) {
    if (allowed_ > 0 || !has_freed_) return handshakes_.room_at();
    if (trial_start_ == never) {
      if (handshakes_.settled_at() > now) return handshakes_.settled_at();
      return begin_trial(due, now);
    }
    if (now < trial_start_ + handshakes_.cost()) return trial_start_ + handshakes_.cost();
    if (due - due_at_trial_start_ > (now - trial_start_) * 3 / 2) return begin_trial(due, now);
    trial_start_ = never;
    has_freed_ = false;
    allowed_ = 1 + connections / 2;
    return handshakes_.room_at();
  }

  void on_opened() { allowed_ -= allowed_ > 0 ? 1 : 0; }
  /// A connection that is open has come free.
  void on_freed() { has_freed_ = true; }
  /// No request waits.
  void on_caught_up(Time now) {
    trial_start_ = never;
    if (handshakes_.settled_at() <= now) allowed_ = 1;
  }

 private:
  Time begin_trial(Time due, Time now) {
    trial_start_ = now;
    due_at_trial_start_ = due;
    return now + handshakes_.cost();
  }

  const HandshakeLimiter& handshakes_;
  std::size_t allowed_ = 1;  ///< Openings before the next trial.
  bool has_freed_ = false;   ///< Since the last trial. Otherwise there is nothing to try.
  Time trial_start_ = never;
  Time due_at_trial_start_{};
};

}  // namespace tandem::load
