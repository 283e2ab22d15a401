#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/flatten.hpp"
#include "tandem/flux/detail/serializer.hpp"
#include "tandem/flux/detail/subscription_arbiter.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class How, class R>
class ConcatMapOperation {
  using Inner = InnerOf<S, decltype(How::expand)>;

 public:
  ConcatMapOperation(S&& source, How&& how, R& out)
      : out_(out),
        how_(std::move(how)),
        arbiter_(*this),
        outer_(detail::connect(std::move(source), *this)) {}

  void start() { outer_.start(); }

  void request(Demand n) {
    if (arbiter_.request(n) == 0) outer_.request(1);
  }

  void cancel() {
    outer_.cancel();
    arbiter_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }

  void on_next(ItemOf<S>&& item) {
    if (arbiter_.cancelled()) return;
    Error error = attempt([&] { run(how_.expand(std::move(item))); });
    if (error) on_error(std::move(error));
  }

  void on_error(Error error) {
    cancel();
    serializer_.end(out_, std::move(error));
  }

  void on_complete() { one_ended(); }

  void on_inner_next(ItemOf<Inner>&& item) {
    // Inside `on_next` the outer source cannot fail, so there is nothing to serialise with.
    if (expanding_.load(std::memory_order_relaxed) == thread_token()) {
      out_.on_next(std::move(item));
    } else {
      serializer_.next(out_, std::move(item));
    }
  }

  void on_inner_end(Error error, bool /*empty*/) {
    if (error) return on_error(std::move(error));
    if (!one_ended()) outer_.request(1);
  }

 private:
  void run(Inner inner) {
    if constexpr (EmitsAll<Inner>) {
      if (arbiter_.emit_all(inner, out_)) return outer_.request(1);
    }
    running_.fetch_add(1);
    expanding_.store(thread_token(), std::memory_order_relaxed);
    arbiter_.run(std::move(inner));
    expanding_.store(nullptr, std::memory_order_relaxed);
  }

  bool one_ended() {
    if (running_.fetch_sub(1) != 1) return false;
    serializer_.end(out_, nullptr);
    return true;
  }

  R& out_;
  How how_;
  Serializer serializer_;
  std::atomic<int> running_{1};  // the outer source and the inner ones
  std::atomic<const void*> expanding_{nullptr};
  SubscriptionArbiter<Inner, ConcatMapOperation> arbiter_;
  OperationOf<S, ConcatMapOperation> outer_;
};

}  // namespace detail

/// The items of the publishers that `expand(item)` returns, one publisher after another. From the
/// first demand on it asks for one item at a time, and passes demand on to the inner publisher as
/// it is. Fuses when the inner publishers are synchronous.
///
///     --1--2--|   concat_map(--a--b|)   ----1a--1b--2a--2b|
template <class F>
auto concat_map(F expand) {
  return detail::flatten_operator<detail::ConcatMapOperation>(std::move(expand), 1, 1);
}

}  // namespace tandem::flux
