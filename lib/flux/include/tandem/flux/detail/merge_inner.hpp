#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/ring.hpp"
#include "tandem/flux/detail/slots.hpp"

namespace tandem::flux::detail {

/// One inner subscription of flat_map. It puts itself on its owner's list when it has news.
template <class S, class Owner>
class MergeInner final : public Slot<MergeInner<S, Owner>, S> {
 public:
  explicit MergeInner(Owner& owner)
      : queue(owner.prefetch()), owner_(owner), refill_(owner.prefetch()) {}

  void on_next(ItemOf<S>&& item) {
    if (owner_.pass_directly(*this, item)) return;
    queue.push(std::move(item));
    if constexpr (!S::single) announce(0);
  }

  void on_error(Error error) { owner_.on_error(std::move(error)); }
  void on_complete() { announce(completed); }

  void recycle() {
    queue.clear();
    refill_ = Refill(owner_.prefetch());
    state_.store(0, std::memory_order_relaxed);
  }

  // The rest is for the holder of the owner's drain lock.

  void consumed() {
    if constexpr (!S::single) {
      if (const Demand n = refill_.consume()) this->operation().request(n);
    }
  }

  /// Takes note of the news so far. True if it includes completion.
  bool acknowledge() {
    if ((state_.load(std::memory_order_acquire) & completed) != 0) return true;
    return (state_.fetch_and(~news) & completed) != 0;
  }

  /// Fails if there has been news since `acknowledge`.
  bool try_unlist() {
    unsigned quiet = listed;
    return state_.compare_exchange_strong(quiet, 0);
  }

  Ring<ItemOf<S>> queue;
  MergeInner* next_listed = nullptr;

 private:
  static constexpr unsigned listed = 1, news = 2, completed = 4;

  void announce(unsigned what) {
    if ((state_.fetch_or(listed | news | what) & listed) == 0) owner_.list(*this);
  }

  Owner& owner_;
  Refill refill_;
  std::atomic<unsigned> state_{0};
};

}  // namespace tandem::flux::detail
