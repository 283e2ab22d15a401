#pragma once

#include <utility>

#include "tandem/flux/publisher.hpp"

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
template <class T>
struct Itemless : Source<T, true> {
  Error error;

  template <class R>
  struct Operation {
    R& out;
    Error error;

    void start() {
      if (error) out.on_error(std::move(error));
    }
    static void request(Demand /*n*/) {}
    static void cancel() {}
  };

  template <class R>
  auto connect(R& out) && {
    return Operation<R>{out, std::move(error)};
  }
};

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
