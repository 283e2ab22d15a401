#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "tandem/flux/publisher.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct Range : Source<T, false, true> {
  T next;
  std::uint64_t left;

  Demand most_items() const { return left < unbounded ? static_cast<Demand>(left) : unbounded; }
  Range cursor() && { return *this; }
  bool finished() const { return left == 0; }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    // Unsigned, since the step past the last item may wrap.
    auto value = static_cast<std::make_unsigned_t<T>>(next);
    std::uint64_t count = left;
    bool wanted = true;
    while (count != 0 && wanted) {
      if (halted()) return pause(value, count, false);
      --count;
      wanted = sink(static_cast<T>(value++));
    }
    return pause(value, count, wanted);
  }

  bool pause(std::make_unsigned_t<T> value, std::uint64_t count, bool result) {
    next = static_cast<T>(value);
    left = count;
    return result;
  }
};

}  // namespace detail

/// `count` integers from `start` upwards. Throws std::invalid_argument if they do not fit T.
template <std::integral T, std::integral Count>
auto range(T start, Count count) {
  const auto size = static_cast<std::uint64_t>(count);
  const auto room =
      static_cast<std::uint64_t>(std::numeric_limits<T>::max()) - static_cast<std::uint64_t>(start);
  detail::require(count == 0 || (count > 0 && size - 1 <= room),
                  "range: the count is negative, or the last item does not fit its type");
  return detail::Range<T>{{}, start, size};
}

}  // namespace tandem::flux
