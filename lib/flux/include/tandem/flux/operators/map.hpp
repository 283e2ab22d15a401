#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T, class F>
struct MapStage : Stage<ResultOf<F, T>> {
  static constexpr bool borrows = ReadsOnly<F, T>;
  F transform;

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    emit(call(transform, std::forward<U>(item)));
    return true;
  }
};

}  // namespace detail

/// Replaces each item with `transform(item)`. Fuses.
///
///     --1--2--3--|   map(x * 10)   --10--20--30--|
template <class F>
auto map(F transform) {
  return detail::function_stage_operator<detail::MapStage>(std::move(transform));
}

}  // namespace tandem::flux
