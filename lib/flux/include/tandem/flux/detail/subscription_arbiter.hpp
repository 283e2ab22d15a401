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
class SubscriptionArbiter {
 public:
  explicit SubscriptionArbiter(Owner& owner) : owner_(owner) {}

  /// Only when the one before has ended. Throws if connecting does.
  void run(S source) {
    Inner& inner = inners_.open(std::move(source), *this);
    const Ref ref = Ref::adopt(inner);
    emitted_before_ = emitted_;
    std::unique_lock lock(mutex_);
    const bool cancelled = cancelled_.load();
    const Demand unmet = remaining(requested_.load(), emitted_);
    if (!cancelled) current_ = &inner;
    lock.unlock();
    if (cancelled) return inner.abandon();
    if (unmet > 0) inner.operation().request(unmet);
    inner.operation().start();
  }

  /// In place of `run`, gives the items of a short source that fits the demand straight to `out`.
  /// False if it does not fit. Throws the source's error.
  template <class R>
  bool emit_all(S& source, R& out) {
    if (source.most_items() > std::min(remaining(requested_.load(), emitted_), inner_prefetch))
      return false;
    auto send = [&](ItemOf<S>&& item) {
      ++emitted_;
      out.on_next(std::move(item));
      return !cancelled();
    };
    std::move(source).emit_all(SinkRef<ItemOf<S>>(&send));
    return true;
  }

  /// Returns the total from before.
  Demand request(Demand n) {
    std::unique_lock lock(mutex_);
    const Demand before = requested_.load();
    requested_.store(plus(before, n), std::memory_order_relaxed);
    Inner* inner = current_;
    if (inner == nullptr) return before;
    const Ref ref(*inner);
    lock.unlock();
    inner->operation().request(n);
    return before;
  }

  void cancel() {
    cancelled_.store(true);
    if (Inner* inner = take_current()) inner->abandon();
  }

  bool cancelled() const { return cancelled_.load(); }
  RefCount& ref_count() { return owner_.ref_count(); }

 private:
  struct Inner final : Slot<Inner, S> {
    explicit Inner(SubscriptionArbiter& owner) : forwarder(owner) {}

    void on_next(ItemOf<S>&& item) {
      ++forwarder.emitted_;
      forwarder.owner_.on_inner_next(std::move(item));
    }

    void on_complete() { on_error(nullptr); }

    void on_error(Error error) {
      if (forwarder.take_current() == nullptr) return;
      this->close();
      forwarder.owner_.on_inner_end(std::move(error),
                                    forwarder.emitted_ == forwarder.emitted_before_);
    }

    SubscriptionArbiter& forwarder;
  };

  Inner* take_current() {
    const std::lock_guard lock(mutex_);
    return std::exchange(current_, nullptr);
  }

  Owner& owner_;
  std::mutex mutex_;  // guards changes to the next two
  std::atomic<Demand> requested_{0};
  Inner* current_ = nullptr;
  std::atomic<bool> cancelled_{false};
  Demand emitted_ = 0;
  Demand emitted_before_ = 0;
  SlotPool<Inner> inners_;
};

}  // namespace tandem::flux::detail
