#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/demand.hpp"
#include "tandem/flux/detail/drain_lock.hpp"
#include "tandem/flux/detail/ref_count.hpp"
#include "tandem/flux/errors.hpp"

namespace tandem::flux::detail {

/// Whether an operation only ever signals from inside `start` and `request`. Such a one is started
/// under its receiver's drain lock, where its items need no atomics.
template <class Operation>
bool pulls(const Operation& operation) {
  if constexpr (requires { operation.pulls(); }) {
    return operation.pulls();
  } else {
    return false;
  }
}

/// Sends the error if there is one, and completion otherwise.
template <class R>
void signal_end(R& out, Error&& error) {
  if (error) {
    out.on_error(std::move(error));
  } else {
    out.on_complete();
  }
}

/// The base of operations that hear from several threads. Each event is recorded and followed by
/// `signal()`; `Derived::step()` then acts on it, one thread at a time. Derived may also define
/// `cancel_upstream()` (any thread, once), `discard()` (after the end, under the drain lock,
/// perhaps many times) and `dispatch()` (to drain elsewhere). Its `start()` must call `drain()`.
template <class Derived, class R>
class Actor {
 public:
  void request(Demand n) {
    if (add_demand(requested_, n) != unbounded) signal();
  }

  void cancel() {
    if (stopped_.exchange(true)) return;
    self().cancel_upstream();
    signal();
  }

  void signal() {
    if (drain_lock_.enter()) self().dispatch();
  }

  RefCount& ref_count() { return out_->ref_count(); }
  bool stopped() const { return stopped_.load(); }

  void cancel_upstream() {}
  void discard() {}
  void dispatch() { drain(); }

 protected:
  explicit Actor(R* out) : out_(out) {}

  void drain() {
    drain_lock_.run([this] {
      if (!stopped()) self().step();
      if (stopped()) self().discard();
    });
  }

  /// Runs `shortcut` under the drain lock if that needs no waiting, so that an item can skip its
  /// queue. Returns what `shortcut` does, or false.
  template <class F>
  bool directly(F&& shortcut) {
    const bool entered = !drain_lock_.held_here();
    if (entered) {
      if (!drain_lock_.try_enter()) return false;
      drain_lock_.claim();
    }
    const bool done = !emitting_ && !stopped() && shortcut();
    if (entered) drain();
    return done;
  }

  // The rest is for the drain lock's holder.

  Demand credit() const { return remaining(requested_.load(std::memory_order_acquire), emitted_); }
  bool can_emit() const { return credit() > 0 && !stopped(); }

  template <class T>
  void emit(T&& item) {
    ++emitted_;
    emitting_ = true;
    out_->on_next(std::forward<T>(item));
    emitting_ = false;
  }

  /// Emits from a cursor as far as demand goes. True means that the cursor has ended. Throws what
  /// the cursor throws.
  template <class Cursor>
  bool emit_from(Cursor& cursor) {
    const Demand allowed = credit();
    if (allowed == 0) return cursor.finished();
    Demand left = allowed;
    emitting_ = true;
    const bool ended = cursor.drain(
        [&left, out = out_](auto&& item) {
          out->on_next(std::move(item));  // NOLINT(bugprone-move-forwarding-reference)
          return --left != 0;
        },
        [this] { return stopped_.load(std::memory_order_relaxed); });
    emitting_ = false;
    emitted_ += allowed - left;
    return ended || cursor.finished();
  }

  /// Completes, or with an error fails, and cancels whatever still runs upstream.
  void finish(Error error = nullptr) {
    if (stopped_.exchange(true)) return;
    self().cancel_upstream();
    signal_end(*out_, std::move(error));
  }

  R* out_;
  std::atomic<Demand> requested_{0};  // since the start
  Demand emitted_ = 0;
  std::atomic<bool> stopped_{false};
  bool emitting_ = false;
  DrainLock drain_lock_;

 private:
  Derived& self() { return static_cast<Derived&>(*this); }
};

}  // namespace tandem::flux::detail
