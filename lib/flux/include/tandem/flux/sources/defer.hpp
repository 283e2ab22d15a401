#pragma once

#include <utility>

#include "tandem/flux/detail/follow.hpp"
#include "tandem/flux/sources/empty.hpp"

namespace tandem::flux {
namespace detail {

template <class F>
struct DeferPlan {
  using Next = ResultOf<F>;
  F make;

  static void absorb(Unit /*none*/) {}
  static bool follows(const Error& /*error*/, bool /*empty*/) { return true; }
  Next next(const Error& /*cause*/) { return make(); }
};

}  // namespace detail

/// The publisher that `make` returns, made anew for each subscription.
template <class F>
auto defer(F make) {
  using Made = detail::ResultOf<F>;
  if constexpr (Publisher<Made>) {
    return detail::followed<Made::single>(empty(), detail::DeferPlan<F>{std::move(make)});
  } else {
    static_assert(detail::never_true<F>, "flux: defer's function must return a publisher");
    return detail::Invalid{};
  }
}

}  // namespace tandem::flux
