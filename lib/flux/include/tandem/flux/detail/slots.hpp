#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux::detail {

template <class Inner>
class SlotPool;

/// Room for one inner subscription at a time, with a reference count of its own: an inner that has
/// ended may still have calls running, and its room is used again only once they have returned.
/// Inner derives from it, is the receiver, and may define `recycle()`.
template <class Inner, class S>
class Slot : public RefCount {
 public:
  RefCount& ref_count() { return *this; }
  OperationOf<S, Inner>& operation() { return *operation_; }
  void recycle() {}

  /// Gives up the owner's reference. Later calls do nothing.
  void close() {
    if (open_.exchange(false)) release();
  }

  void abandon() {
    operation().cancel();
    close();
  }

 protected:
  Slot() : RefCount(0) {}

 private:
  friend class SlotPool<Inner>;

  const Context* context() noexcept override { return (*parent_).context(); }

  void on_unused() noexcept override {
    const Ref parent = std::move(parent_);
    operation_.reset();
    static_cast<Inner*>(this)->recycle();
    pool_->give_back(static_cast<Inner&>(*this));
  }

  LateInit<OperationOf<S, Inner>> operation_;
  Ref parent_;
  std::atomic<bool> open_{false};
  SlotPool<Inner>* pool_ = nullptr;
  Inner* next_made_ = nullptr;
  Inner* next_free_ = nullptr;
};

/// The slots of one operation. It grows to the most that were in use at once, so that inner
/// subscriptions then allocate nothing.
template <class Inner>
class SlotPool {
 public:
  SlotPool() = default;
  SlotPool(const SlotPool&) = delete;
  SlotPool& operator=(const SlotPool&) = delete;
  ~SlotPool() {
    for (Inner* slot = made_.load(); slot != nullptr;) delete std::exchange(slot, slot->next_made_);
  }

  /// Connects `source` in a slot that has two references: the owner's, until `close`, and one for
  /// the caller to adopt. One thread at a time.
  template <class S, class Owner>
  Inner& open(S source, Owner& owner) {
    if (free_ == nullptr) free_ = returned_.exchange(nullptr, std::memory_order_acquire);
    if (free_ == nullptr) free_ = make(owner);
    Inner& slot = *free_;
    slot.operation_.fill([&] { return detail::connect(std::move(source), slot); });
    free_ = slot.next_free_;
    slot.parent_ = Ref(owner.ref_count());
    slot.open_.store(true, std::memory_order_relaxed);
    slot.revive(2);
    return slot;
  }

  /// Visits the slots in use, from any thread.
  template <class F>
  void for_each(F&& visit) {
    for (Inner* slot = made_.load(); slot != nullptr; slot = slot->next_made_) {
      if (!slot->try_retain()) continue;
      const Ref ref = Ref::adopt(*slot);
      visit(*slot);
    }
  }

  void give_back(Inner& slot) {
    slot.next_free_ = returned_.load(std::memory_order_relaxed);
    while (!returned_.compare_exchange_weak(slot.next_free_, &slot, std::memory_order_release,
                                            std::memory_order_relaxed)) {
    }
  }

 private:
  template <class Owner>
  Inner* make(Owner& owner) {
    auto* slot = new Inner(owner);
    slot->pool_ = this;
    slot->next_made_ = made_.load();
    made_.store(slot);
    return slot;
  }

  std::atomic<Inner*> made_{nullptr};
  std::atomic<Inner*> returned_{nullptr};
  Inner* free_ = nullptr;
};

}  // namespace tandem::flux::detail
