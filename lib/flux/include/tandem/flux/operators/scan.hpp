#pragma once

#include <utility>

#include "tandem/flux/operators/concat.hpp"
#include "tandem/flux/operators/reduce.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::flux {
namespace detail {

template <class T, class Sum>
struct ScanStage : Stage<typename Sum::Value> {
  Sum sum;

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    sum.add(std::move(item));
    emit(typename Sum::Value(sum.value()));
    return true;
  }
};

}  // namespace detail

/// The first item, and then a copy of each `combine(result, item)`. Fuses.
///
///     --1--2--3--|   scan(+)   --1--3--6--|
template <class F>
auto scan(F combine) {
  return detail::accumulate<detail::ScanStage>(std::move(combine));
}

/// The same, starting with `seed`.
///
///     --1--2--3--|   scan(0, +)   0-1--3--6--|
template <class Result, class F>
auto scan(Result seed, F combine) {
  return Operator{[seed = std::move(seed), combine = std::move(combine)](auto source) mutable {
    return std::move(source) | detail::accumulate<detail::ScanStage>(std::move(combine), seed) |
           Operator{[&seed](auto sums) { return flux::concat(just(seed), std::move(sums)); }};
  }};
}

}  // namespace tandem::flux
