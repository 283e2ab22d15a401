#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T, class F>
struct FilterStage : Stage<T> {
  static constexpr bool borrows = true;
  static constexpr bool drops = true;
  F keep;

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    if (keep(std::as_const(item))) emit(std::forward<U>(item));
    return true;
  }
};

}  // namespace detail

/// Passes on the items for which `keep(item)` is true. Fuses.
///
///     --1--2--3--4--|   filter(even)   -----2-----4--|
template <class F>
auto filter(F keep) {
  return detail::function_stage_operator<detail::FilterStage>(std::move(keep));
}

}  // namespace tandem::flux
