#pragma once

#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/subscription_arbiter.hpp"

namespace tandem::flux {
namespace detail {

/// Operations find their context through their reference count, so the source runs under one of
/// its own, which holds the one downstream.
template <class S, class F, class R>
class ContextWriteOperation final : RefCount {
 public:
  ContextWriteOperation(S&& source, F&& change, R& out)
      : RefCount(1),
        out_(out),
        source_(std::move(source)),
        change_(std::move(change)),
        arbiter_(*this) {}

  void start() {
    downstream_ = Ref(out_.ref_count());
    const Ref ref = Ref::adopt(*this);
    Error error = attempt([this] {
      context_ = change_(context_of(out_));
      arbiter_.run(std::move(source_));
    });
    if (error) out_.on_error(std::move(error));
  }

  void request(Demand n) { arbiter_.request(n); }
  void cancel() { arbiter_.cancel(); }
  RefCount& ref_count() { return *this; }
  void on_inner_next(ItemOf<S>&& item) { out_.on_next(std::move(item)); }
  void on_inner_end(Error error, bool /*empty*/) { signal_end(out_, std::move(error)); }

 private:
  const Context* context() noexcept override { return &context_; }
  void on_unused() noexcept override { const Ref last = std::move(downstream_); }

  R& out_;
  S source_;
  F change_;
  Context context_;
  Ref downstream_;
  SubscriptionArbiter<S, ContextWriteOperation> arbiter_;
};

}  // namespace detail

/// All that is upstream, inner publishers too, sees the Context that `change(Context)` returns for
/// the one downstream. It runs once for each subscription.
template <class F>
auto context_write(F change) {
  static_assert(std::is_invocable_r_v<Context, F&, Context>,
                "flux: the function must take a flux::Context and return one");
  return detail::lift<detail::ContextWriteOperation>(std::move(change));
}

}  // namespace tandem::flux
