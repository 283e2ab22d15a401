#pragma once

#include <utility>

#include "tandem/flux/detail/fold.hpp"
#include "tandem/flux/detail/follow.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct ThenStage : FoldStage<Unit> {
  static constexpr bool borrows = true;

  template <class U, class Emit>
  static bool next(U&& /*item*/, Emit&& /*emit*/) {
    return true;
  }
};

template <class S>
struct ThenPlan : FixedPlan<S> {
  template <class T>
  static void absorb(T&& /*item*/) {}
  static bool follows(const Error& error, bool /*empty*/) { return !error; }
};

}  // namespace detail

/// Drops the items, and gives one Unit on completion. Fuses.
inline auto then() { return detail::stage_operator<detail::ThenStage>(); }

/// Drops the items, and on completion goes on with `next`.
///
///     --1--2--|   then(--a--|)   ----------a--|
template <Publisher Next>
auto then(Next next) {
  return Operator{[next = std::move(next)](auto source) mutable {
    return detail::followed<Next::single>(std::move(source),
                                          detail::ThenPlan<Next>{{std::move(next)}});
  }};
}

}  // namespace tandem::flux
