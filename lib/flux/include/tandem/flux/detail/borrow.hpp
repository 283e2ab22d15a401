#pragma once

#include <type_traits>
#include <utility>

// A cursor over items that live elsewhere lends them, as const references, to a sink that says it
// borrows. The first sink that needs an item of its own gets a copy.

namespace tandem::flux::detail {

/// Whether F can do with a const T. A generic function cannot be asked without compiling it for
/// one.
template <class F, class T>
concept ReadsOnly =
    (std::is_pointer_v<F> || requires { &F::operator(); }) && std::is_invocable_v<F&, const T&>;

/// A sink of T that, if it borrows, passes const references to `take` too.
template <class T, bool Borrows, class F>
struct ItemSink {
  static constexpr bool borrows = Borrows;
  F take;

  bool operator()(T&& item) const { return take(std::move(item)); }
  bool lend(const T& item) const { return take(item); }
};

template <class T, bool Borrows, class F>
ItemSink<T, Borrows, F> item_sink(F take) {
  return {std::move(take)};
}

template <class T, class Sink>
bool lend(Sink& sink, const T& item) {
  if constexpr (requires { requires Sink::borrows; }) {
    return sink.lend(item);
  } else {
    return sink(T(item));
  }
}

}  // namespace tandem::flux::detail
