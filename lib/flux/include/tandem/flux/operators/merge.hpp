#pragma once

#include <utility>
#include <vector>

#include "tandem/flux/detail/common.hpp"
#include "tandem/flux/operators/concat.hpp"
#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/sources/from.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::flux {

/// The items of all sources, as they come. An error cancels the rest. Synchronous sources never
/// wait, so they come one after another, and fuse.
///
///     --1----2|   ----a----b|   merge   --1-a--2-b|
template <Publisher First, Publisher... More>
auto merge(First first, More... more) {
  if constexpr ((First::synchronous && ... && More::synchronous) ||
                !(PublisherOf<More, ItemOf<First>> && ...)) {
    return flux::concat(std::move(first), std::move(more)...);  // which reports a mismatch
  } else {
    using Common = detail::CommonPublisher<First, More...>;
    return just(Common(std::move(first)), Common(std::move(more))...) |
           flat_map(detail::Identity{}, unbounded);
  }
}

/// The same for a number of sources known at run time.
template <Publisher S>
auto merge(std::vector<S> sources) {
  return from(std::move(sources)) | flat_map(detail::Identity{}, unbounded);
}

template <Publisher Other>
auto merge_with(Other other) {
  return Operator{[other = std::move(other)](auto source) mutable {
    return flux::merge(std::move(source), std::move(other));
  }};
}

}  // namespace tandem::flux
