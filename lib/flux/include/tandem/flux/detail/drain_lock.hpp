#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::flux::detail {

/// Tells threads apart at the cost of an address.
inline const void* thread_token() {
  static thread_local char token;
  return &token;
}

/// Mutual exclusion without waiting, like the work-in-progress counter of RxJava's drain loops: a
/// thread that finds the lock held leaves a signal, and the holder goes round again. A signal from
/// the holder's own thread costs no atomic write, and does not recurse. A new lock is held, by
/// whoever first calls `run`.
class DrainLock {
 public:
  bool held_here() const { return holder_.load(std::memory_order_relaxed) == thread_token(); }

  /// Leaves a signal. True means that the caller now has the lock, and must see that `run` runs.
  bool enter() {
    if (!held_here()) return signals_.fetch_add(1, std::memory_order_acq_rel) == 0;
    again_ = true;
    return false;
  }

  /// Like `enter`, but leaves no signal.
  bool try_enter() {
    std::uint64_t idle = 0;
    return signals_.compare_exchange_strong(idle, 1, std::memory_order_acq_rel);
  }

  /// For the holder: whether another thread has signalled since this round began.
  bool contended() const { return signals_.load(std::memory_order_relaxed) != seen_; }

  /// Makes this thread the holder of a lock that it has entered, ahead of `run`.
  void claim() {
    seen_ = signals_.load(std::memory_order_acquire);
    holder_.store(thread_token(), std::memory_order_relaxed);
  }

  /// Calls `step` until no signal is left, and then frees the lock.
  template <class Step>
  void run(Step&& step) {
    std::uint64_t handled = 0;
    do {
      claim();
      do {
        again_ = false;
        step();
      } while (again_);
      handled = seen_;
      holder_.store(nullptr, std::memory_order_relaxed);
    } while (signals_.fetch_sub(handled, std::memory_order_acq_rel) != handled);
  }

 private:
  std::atomic<std::uint64_t> signals_{1};
  std::atomic<const void*> holder_{nullptr};
  std::uint64_t seen_ = 0;
  bool again_ = false;
};

}  // namespace tandem::flux::detail
