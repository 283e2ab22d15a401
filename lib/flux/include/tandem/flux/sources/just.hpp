#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/publisher.hpp"

namespace tandem::flux {
namespace detail {

template <class T, std::size_t N>
struct Just : Source<T, N == 1, true> {
  T items[N];
  std::size_t sent = 0;
  [[no_unique_address]] CopyableLike<T> copyable = {};

  static Demand most_items() { return N; }
  Just cursor() && { return std::move(*this); }
  bool finished() const { return sent == N; }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    while (sent != N) {
      if (halted() || !sink(std::move(items[sent++]))) return false;
    }
    return true;
  }
};

}  // namespace detail

/// The given items, then completion.
template <class T, std::same_as<T>... More>
auto just(T first, More... more) {
  return detail::Just<T, 1 + sizeof...(More)>{{}, {std::move(first), std::move(more)...}};
}

}  // namespace tandem::flux
