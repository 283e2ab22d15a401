#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "tandem/flux/detail/erased.hpp"
#include "tandem/flux/detail/slots.hpp"

namespace tandem::flux::detail {

/// Runs publishers of type S one after another, each with the demand that those before left unmet.
/// It calls `Owner::on_inner_next(Item&&)` and `Owner::on_inner_end(Error, bool empty)`.
template <class S, class Owner>
class Relay {
 public:
  explicit Relay(Owner& owner) : owner_(owner) {}

  /// Only when the one before has ended. Throws if connecting does.
  void run(S source) {
    Leg& leg = legs_.open(std::move(source), *this);
    const Hold hold = Hold::adopt(leg);
    emitted_before_ = emitted_;
    std::unique_lock lock(mutex_);
    const bool cancelled = cancelled_.load();
    const Demand unmet = remaining(requested_.load(), emitted_);
    if (!cancelled) current_ = &leg;
    lock.unlock();
    if (cancelled) return abandon(leg);
    if (unmet > 0) leg.operation().request(unmet);
    leg.operation().start();
  }

  /// In place of `run`, gives the items of a short source that fits the demand straight to `out`.
  /// False if it does not fit. Throws the source's error.
  template <class R>
  bool pour(S& source, R& out) {
    if (source.most_items() > std::min(remaining(requested_.load(), emitted_), inner_prefetch))
      return false;
    auto send = [&](ItemOf<S>&& item) {
      ++emitted_;
      out.on_next(std::move(item));
      return !cancelled();
    };
    std::move(source).pour(SinkRef<ItemOf<S>>(&send));
    return true;
  }

  void request(Demand n) {
    std::unique_lock lock(mutex_);
    requested_.store(plus(requested_.load(), n), std::memory_order_relaxed);
    Leg* leg = current_;
    if (leg == nullptr) return;
    const Hold hold(*leg);
    lock.unlock();
    leg->operation().request(n);
  }

  void cancel() {
    cancelled_.store(true);
    if (Leg* leg = take_current()) abandon(*leg);
  }

  bool cancelled() const { return cancelled_.load(); }
  Anchor& anchor() { return owner_.anchor(); }

 private:
  struct Leg final : Slot<Leg, S> {
    explicit Leg(Relay& owner) : relay(owner) {}

    void on_next(ItemOf<S>&& item) {
      ++relay.emitted_;
      relay.owner_.on_inner_next(std::move(item));
    }

    void on_complete() { on_error(nullptr); }

    void on_error(Error error) {
      if (relay.take_current() == nullptr) return;
      this->close();
      relay.owner_.on_inner_end(std::move(error), relay.emitted_ == relay.emitted_before_);
    }

    Relay& relay;
  };

  Leg* take_current() {
    const std::lock_guard lock(mutex_);
    return std::exchange(current_, nullptr);
  }

  static void abandon(Leg& leg) {
    leg.operation().cancel();
    leg.close();
  }

  Owner& owner_;
  std::mutex mutex_;  // guards changes to the next two
  std::atomic<Demand> requested_{0};
  Leg* current_ = nullptr;
  std::atomic<bool> cancelled_{false};
  Demand emitted_ = 0;
  Demand emitted_before_ = 0;
  SlotPool<Leg> legs_;
};

}  // namespace tandem::flux::detail
