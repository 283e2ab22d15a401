#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/ring.hpp"

namespace tandem::flux::detail {

inline void require_prefetch(Demand prefetch) {
  require(prefetch > 0 && prefetch <= max_prefetch, "a prefetch must be from 1 to 16,777,216");
}

/// An Actor's upstream: it prefetches into a queue, and signals its owner only when the owner has
/// found that queue empty, so once for a batch. If the owner has `bool take_directly(Item&)`, each
/// item is offered there first.
template <class S, class Owner>
class QueuedSubscriber {
 public:
  using Item = ItemOf<S>;

  QueuedSubscriber(S&& source, Owner& owner, Demand prefetch)
      : refill_(prefetch),
        queue_(S::single ? 1 : prefetch),
        owner_(owner),
        prefetch_(S::single ? 1 : prefetch),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    if (owner_.stopped()) return;
    upstream_.request(prefetch_);
    upstream_.start();
  }

  bool pulls() const { return detail::pulls(upstream_); }
  RefCount& ref_count() { return owner_.ref_count(); }

  void cancel() {
    if (!ended()) upstream_.cancel();
  }

  void on_next(Item&& item) {
    if constexpr (requires { owner_.take_directly(item); }) {
      if (owner_.take_directly(item)) return;
    }
    // A lone item is announced by the end behind it, and a refill by the call that asked for it.
    if (S::single || refilling_.load(std::memory_order_relaxed) == thread_token()) {
      return queue_.push(std::move(item));
    }
    queue_.template push<std::memory_order_seq_cst>(std::move(item));
    if (starved_.load() && starved_.exchange(false)) owner_.signal();
  }

  void on_error(Error error) {
    error_ = std::move(error);
    on_complete();
  }

  void on_complete() {
    ended_.store(true, std::memory_order_release);
    owner_.signal();
  }

  // The rest is for the holder of the owner's drain lock.

  bool empty() {
    if (!queue_.empty()) return false;
    if (starved_.load()) return true;
    starved_.store(true);
    return queue_.empty();
  }

  Demand known() const { return queue_.known(); }
  Item pop() { return queue_.pop(); }

  void clear() {
    while (!empty()) pop();
  }

  /// Follows each item that has been dealt with.
  void consumed() {
    if constexpr (!S::single) {
      if (const Demand n = refill_.consume()) refill(n);
    }
  }

  bool ended() const { return ended_.load(std::memory_order_acquire); }
  bool drained() { return ended() && empty(); }
  Error take_error() { return std::exchange(error_, nullptr); }

 private:
  static constexpr std::size_t cache_line = 64;

  void refill(Demand n) {
    refilling_.store(thread_token(), std::memory_order_relaxed);
    upstream_.request(n);
    refilling_.store(nullptr, std::memory_order_relaxed);
    owner_.signal();
  }

  Refill refill_;
  Ring<Item, S::single ? 1 : cache_line> queue_;
  std::atomic<bool> starved_{true};
  std::atomic<const void*> refilling_{nullptr};
  Owner& owner_;
  const Demand prefetch_;
  std::atomic<bool> ended_{false};
  Error error_;
  OperationOf<S, QueuedSubscriber> upstream_;
};

}  // namespace tandem::flux::detail
