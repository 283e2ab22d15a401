#pragma once

#include <utility>

#include "tandem/flux/detail/channel.hpp"

namespace tandem::flux {
namespace detail {

/// Asks its source for everything. A policy's `bool admit(channel, item)` says whether an item goes
/// into the channel; it may throw.
template <class S, class Policy, class R>
class BackpressureOperation {
  using T = ItemOf<S>;

 public:
  BackpressureOperation(S&& source, Policy&& policy, R& out)
      : out_(out),
        policy_(std::move(policy)),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    channel_.start(out_);
    upstream_.request(unbounded);
    upstream_.start();
  }

  void request(Demand n) { channel_.request(n); }

  void cancel() {
    upstream_.cancel();
    channel_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }

  void on_next(T&& item) {
    Error error = attempt([&] {
      if (policy_.admit(channel_, item)) channel_.push(std::move(item));
    });
    if (!error) return;
    upstream_.cancel();
    on_error(std::move(error));
  }

  void on_error(Error error) { channel_.close(std::move(error)); }
  void on_complete() { channel_.close(); }

 private:
  ReceiverFor<T, R> out_;
  Policy policy_;
  Channel<T> channel_;
  OperationOf<S, BackpressureOperation> upstream_;
};

struct BufferPolicy {
  Demand capacity;

  template <class T>
  bool admit(Channel<T>& channel, T& /*item*/) const {
    if (channel.unmet() > -capacity) return true;
    throw OverflowError("on_backpressure_buffer: the buffer is full");
  }
};

template <class F>
struct DropPolicy {
  F on_drop;

  template <class T>
  bool admit(Channel<T>& channel, T& item) {
    if (channel.unmet() > 0) return true;
    on_drop(std::move(item));
    return false;
  }
};

struct LatestPolicy {
  template <class T>
  static bool admit(Channel<T>& channel, T& /*item*/) {
    if (channel.unmet() < 0) channel.evict();
    return true;
  }
};

}  // namespace detail

// Each of these asks its source for everything, and deals with the items that have no demand.

/// Keeps them. One more than `capacity` cancels the source, and an OverflowError follows the rest.
inline auto on_backpressure_buffer(Demand capacity = unbounded) {
  detail::require(capacity > 0, "on_backpressure_buffer: the capacity must be positive");
  return detail::lift<detail::BackpressureOperation>(detail::BufferPolicy{capacity});
}

/// Gives them to `on_drop`.
template <class F = detail::Ignore>
auto on_backpressure_drop(F on_drop = {}) {
  return detail::lift<detail::BackpressureOperation>(detail::DropPolicy<F>{std::move(on_drop)});
}

/// Keeps only the latest.
inline auto on_backpressure_latest() {
  return detail::lift<detail::BackpressureOperation>(detail::LatestPolicy{});
}

}  // namespace tandem::flux
