#pragma once

#include <utility>

#include "tandem/flux/detail/follow.hpp"
#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct DefaultStage : Stage<T> {
  static constexpr bool borrows = true;
  static constexpr bool trails = true;
  T fallback;
  bool empty = true;
  [[no_unique_address]] CopyableLike<T> copyable = {};

  bool has_last() const { return empty; }
  T last() { return std::move(fallback); }

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    empty = false;
    emit(std::forward<U>(item));
    return true;
  }
};

template <class S>
struct IfEmptyPlan : FixedPlan<S> {
  static bool follows(const Error& error, bool empty) { return !error && empty; }
};

}  // namespace detail

/// Gives `value` if the source completes without an item. Fuses.
///
///     ----|   default_if_empty(0)   ----0|
template <class V>
auto default_if_empty(V value) {
  return Operator{[value = std::move(value)]<class S>(S source) mutable {
    ItemOf<S> item = std::move(value);
    return detail::staged(std::move(source), detail::DefaultStage<ItemOf<S>>{{}, std::move(item)});
  }};
}

/// Goes on with `fallback` if the source completes without an item.
template <Publisher Fallback>
auto switch_if_empty(Fallback fallback) {
  return Operator{[fallback = std::move(fallback)](auto source) mutable {
    return detail::with_fallback(std::move(source),
                                 detail::IfEmptyPlan<Fallback>{{std::move(fallback)}});
  }};
}

}  // namespace tandem::flux
