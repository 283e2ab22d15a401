#pragma once

#include <utility>

#include "tandem/flux/detail/fold.hpp"

namespace tandem::flux {
namespace detail {

/// Looks for an item whose test gives `Wanted`.
template <bool Wanted, class T, class F>
struct SearchStage : Summary<bool> {
  static constexpr bool borrows = true;
  F test;
  bool found = false;

  bool last() const { return found == Wanted; }

  template <class U, class Emit>
  bool next(U&& item, Emit&& /*emit*/) {
    found = static_cast<bool>(test(std::as_const(item))) == Wanted;
    return !found;
  }
};

template <class T, class F>
using AnyStage = SearchStage<true, T, F>;

template <class T, class F>
using AllStage = SearchStage<false, T, F>;

}  // namespace detail

/// One bool: whether `test(item)` holds for every item. The first that fails decides. Fuses.
template <class F>
auto all(F test) {
  return detail::function_stage_operator<detail::AllStage>(std::move(test));
}

/// One bool: whether `test(item)` holds for some item. The first that does decides. Fuses.
template <class F>
auto any(F test) {
  return detail::function_stage_operator<detail::AnyStage>(std::move(test));
}

}  // namespace tandem::flux
