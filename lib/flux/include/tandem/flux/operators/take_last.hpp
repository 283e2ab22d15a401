#pragma once

#include <deque>
#include <utility>

#include "tandem/flux/detail/fold.hpp"
#include "tandem/flux/operators/flat_map_iterable.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct TailStage : FoldStage<std::deque<T>> {
  Demand count;

  template <class Emit>
  bool next(T&& item, Emit&& /*emit*/) {
    std::deque<T>& tail = this->result.value;
    tail.push_back(std::move(item));
    if (std::ssize(tail) > count) tail.pop_front();
    return true;
  }
};

}  // namespace detail

/// The last `count` items, once the source completes. It asks its source for everything. Fuses.
///
///     --1--2--3--|   take_last(2)   -----------23|
inline auto take_last(Demand count) {
  detail::require(count >= 0, "take_last: the count is negative");
  return Operator{[count](auto source) {
    return std::move(source) | detail::stage_operator<detail::TailStage>(count) |
           flat_map_iterable(detail::Identity{});
  }};
}

}  // namespace tandem::flux
