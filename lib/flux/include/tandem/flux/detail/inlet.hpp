#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/ring.hpp"

namespace tandem::flux::detail {

inline void require_prefetch(Demand prefetch) {
  require(prefetch > 0 && prefetch <= max_prefetch, "a prefetch must be from 1 to 16,777,216");
}

/// An Actor's upstream: it prefetches into a queue, and signals its owner. If the owner has
/// `bool take_directly(Item&)`, each item is offered there first.
template <class S, class Owner>
class Inlet {
 public:
  using Item = ItemOf<S>;

  Inlet(S&& source, Owner& owner, Demand prefetch)
      : owner_(owner),
        prefetch_(S::single ? 1 : prefetch),
        refill_(prefetch_),
        queue_(prefetch_),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    if (owner_.stopped()) return;
    upstream_.request(prefetch_);
    upstream_.start();
  }

  bool pulls() const { return detail::pulls(upstream_); }
  Anchor& anchor() { return owner_.anchor(); }

  void cancel() {
    if (!ended()) upstream_.cancel();
  }

  void on_next(Item&& item) {
    if constexpr (requires { owner_.take_directly(item); }) {
      if (owner_.take_directly(item)) return;
    }
    queue_.push(std::move(item));
    if constexpr (!S::single) owner_.signal();
  }

  void on_error(Error error) {
    error_ = std::move(error);
    on_complete();
  }

  void on_complete() {
    ended_.store(true, std::memory_order_release);
    owner_.signal();
  }

  // The rest is for the holder of the owner's gate.

  bool empty() { return queue_.empty(); }
  Item pop() { return queue_.pop(); }
  void clear() { queue_.clear(); }

  /// Follows each item that has been dealt with.
  void consumed() {
    if constexpr (!S::single) {
      if (const Demand n = refill_.consume()) upstream_.request(n);
    }
  }

  bool ended() const { return ended_.load(std::memory_order_acquire); }
  bool drained() { return ended() && empty(); }
  Error take_error() { return std::exchange(error_, nullptr); }

 private:
  Owner& owner_;
  const Demand prefetch_;
  Refill refill_;
  Ring<Item> queue_;
  std::atomic<bool> ended_{false};
  Error error_;
  OperationOf<S, Inlet> upstream_;
};

}  // namespace tandem::flux::detail
