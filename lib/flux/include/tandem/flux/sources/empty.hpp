#pragma once

#include <utility>

#include "tandem/flux/detail/connect.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct Empty : Source<T, true, true> {
  static Demand most_items() { return 0; }
  Empty cursor() && { return {}; }
  static bool finished() { return true; }

  template <class Sink, class Halted>
  static bool drain(Sink&& /*sink*/, const Halted& /*halted*/) {
    return true;
  }
};

/// Fails at the start, or without an error stays silent.
template <class T, class E, class R>
struct ItemlessOperation {
  E error;
  R& out;

  void start() {
    if (error) out.on_error(std::move(error));
  }
  static void request(Demand /*n*/) {}
  static void cancel() {}
};

template <class T>
using Itemless = AsyncSource<ItemlessOperation, T, true, Error>;

}  // namespace detail

/// Completes at once.
template <class T = Unit>
auto empty() {
  return detail::Empty<T>{};
}

/// Fails at once, with an exception or an Error.
template <class T = Unit, class E>
auto error(E exception) {
  return detail::Itemless<T>{{}, detail::to_error(std::move(exception))};
}

/// Signals nothing. Its subscription lives until it is cancelled.
template <class T = Unit>
auto never() {
  return detail::Itemless<T>{};
}

}  // namespace tandem::flux
