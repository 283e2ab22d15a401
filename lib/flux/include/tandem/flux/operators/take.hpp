#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct TakeStage : Stage<T> {
  static constexpr bool borrows = true;
  Demand left;

  Demand limit() const { return left; }

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    emit(std::forward<U>(item));
    return --left != 0;
  }
};

template <class T>
struct NextStage : TakeStage<T> {
  static constexpr bool single = true;
};

template <class T, class F>
struct TakeWhileStage : Stage<T> {
  static constexpr bool borrows = true;
  F keep;

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    if (!keep(std::as_const(item))) return false;
    emit(std::forward<U>(item));
    return true;
  }
};

template <class T, class F>
struct TakeUntilStage : Stage<T> {
  static constexpr bool borrows = true;
  F is_last;

  /// The test has to come before the item is moved away, but its exception comes after the item.
  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    bool last = false;
    const Error error = attempt([&] { last = is_last(std::as_const(item)); });
    emit(std::forward<U>(item));
    if (error) std::rethrow_exception(error);
    return !last;
  }
};

}  // namespace detail

/// The first `count` items. It never asks for more, and for none it does not subscribe. Fuses.
///
///     --1--2--3--4--|   take(2)   --1--2|
inline auto take(Demand count) {
  detail::require(count >= 0, "take: the count is negative");
  return detail::stage_operator<detail::TakeStage>(count);
}

/// The first item, as a Mono. Fuses.
inline auto next() {
  return Operator{[]<class S>(S source) {
    return detail::staged(std::move(source), detail::NextStage<ItemOf<S>>{{{}, 1}});
  }};
}

/// The items before the first for which `keep(item)` is false. Fuses.
template <class F>
auto take_while(F keep) {
  return detail::function_stage_operator<detail::TakeWhileStage>(std::move(keep));
}

/// The items up to and including the first for which `is_last(item)` is true. Fuses.
///
///     --1--2--3--4--|   take_until(even)   --1--2|
template <class F>
auto take_until(F is_last) {
  return detail::function_stage_operator<detail::TakeUntilStage>(std::move(is_last));
}

}  // namespace tandem::flux
