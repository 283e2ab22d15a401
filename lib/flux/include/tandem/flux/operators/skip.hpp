#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct SkipStage : Stage<T> {
  static constexpr bool borrows = true;
  Demand left;

  Demand lead() const { return left; }

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    if (left > 0) {
      --left;
    } else {
      emit(std::forward<U>(item));
    }
    return true;
  }
};

}  // namespace detail

/// Drops the first `count` items, which it asks for at once. Fuses.
///
///     --1--2--3--4--|   skip(2)   --------3--4--|
inline auto skip(Demand count) {
  detail::require(count >= 0, "skip: the count is negative");
  return detail::stage_operator<detail::SkipStage>(count);
}

}  // namespace tandem::flux
