#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "tandem/flux/publisher.hpp"

namespace tandem::flux {
namespace detail {

template <class F>
struct Generate : Source<typename std::invoke_result_t<F&>::value_type, false, true> {
  F produce;
  bool ended = false;

  Generate cursor() && { return std::move(*this); }
  bool finished() const { return ended; }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    while (!ended) {
      if (halted()) return false;
      auto item = produce();
      ended = !item;
      if (item && !sink(std::move(*item))) return false;
    }
    return true;
  }
};

template <class F>
struct FromCallable : Source<ResultOf<F>, true, true> {
  F produce;
  bool called = false;

  static Demand most_items() { return 1; }
  FromCallable cursor() && { return std::move(*this); }
  bool finished() const { return called; }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    if (called) return true;
    if (halted()) return false;
    called = true;
    return sink(call(produce));
  }
};

}  // namespace detail

/// Calls `produce` for each item asked for, until it returns an empty std::optional. Its state is
/// what it captures: each subscription has its own copy.
template <class F>
auto generate(F produce) {
  return detail::Generate<F>{{}, std::move(produce)};
}

/// The one result of `produce`, which is called when the item is asked for.
template <class F>
auto from_callable(F produce) {
  return detail::FromCallable<F>{{}, std::move(produce)};
}

}  // namespace tandem::flux
