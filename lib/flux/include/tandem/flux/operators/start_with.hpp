#pragma once

#include <utility>

#include "tandem/flux/operators/concat.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::flux {

/// The given items, or those of the given publishers, and then the source's. Fuses.
///
///     --1--2--|   start_with(0)   0-1--2--|
template <class... First>
  requires(sizeof...(First) > 0)
auto start_with(First... first) {
  return Operator{[... first = std::move(first)]<class S>(S source) mutable {
    using T = ItemOf<S>;
    if constexpr ((PublisherOf<First, T> && ...)) {
      return flux::concat(std::move(first)..., std::move(source));
    } else if constexpr ((std::is_convertible_v<First, T> && ...)) {
      return flux::concat(just(static_cast<T>(std::move(first))...), std::move(source));
    } else {
      static_assert(detail::never_true<S>,
                    "flux: start_with takes items of the source's type, or publishers of them");
      return detail::Invalid{};
    }
  }};
}

}  // namespace tandem::flux
