#pragma once

#include <type_traits>

#include "tandem/flux/mono.hpp"
#include "tandem/flux/operators/concat_map.hpp"

namespace tandem::loop {

/// `first`, and then the Mono that `next(value)` returns. If `first` is ready, `next` runs here and
/// now, and no pipeline is built: for use inside a handler, where the subscription has begun.
template <class T, class Next>
std::invoke_result_t<Next&, T> and_then(flux::Mono<T> first, Next next) {
  if (first.ready()) return next(std::move(first).value());
  return std::move(first) | flux::concat_map(std::move(next));
}

}  // namespace tandem::loop
