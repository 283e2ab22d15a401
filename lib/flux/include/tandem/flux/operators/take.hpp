#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct TakeStage : Stage<T> {
  Demand left;

  Demand limit() const { return left; }

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    emit(std::move(item));
    return --left != 0;
  }
};

template <class T>
struct NextStage : TakeStage<T> {
  static constexpr bool single = true;
};

template <class T, class F>
struct TakeWhileStage : Stage<T> {
  F keep;

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    if (!keep(std::as_const(item))) return false;
    emit(std::move(item));
    return true;
  }
};

template <class T, class F>
struct TakeUntilStage : Stage<T> {
  F is_last;

  /// The test has to come before the item is moved away, but its exception comes after the item.
  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    bool last = false;
    const Error error = attempt([&] { last = is_last(std::as_const(item)); });
    emit(std::move(item));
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
