#pragma once

#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/flatten.hpp"

namespace tandem::flux {
namespace detail {

/// Ignores demand, so it is only for a receiver that absorbs its item.
template <class T, class Settings, class R>
struct ContextOperation {
  Settings none;
  R& out;

  void start() {
    out.on_next(context_of(out));
    out.on_complete();
  }
  static void request(Demand /*n*/) {}
  static void cancel() {}
};

}  // namespace detail

/// The publisher that `make(Context)` returns, made anew for each subscription with its context.
template <class F>
auto defer_contextual(F make) {
  using Made = detail::ResultOf<F, Context>;
  if constexpr (Publisher<Made>) {
    return detail::followed<Made::single>(
        detail::AsyncSource<detail::ContextOperation, Context, true, Unit>{},
        detail::BindPlan<Context, F>{std::move(make)});
  } else {
    static_assert(detail::never_true<F>,
                  "flux: defer_contextual's function must return a publisher");
    return detail::Invalid{};
  }
}

}  // namespace tandem::flux
