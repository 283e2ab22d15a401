#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "tandem/flux/operators/collect.hpp"
#include "tandem/flux/operators/flat_map_iterable.hpp"

namespace tandem::flux {

/// All the items, once the source completes, in the order of `less`; equal ones keep theirs. Fuses.
///
///     --3--1--2--|   sort()   -----------123|
template <class Less = std::less<>>
auto sort(Less less = {}) {
  return Operator{[less = std::move(less)](auto source) mutable {
    return std::move(source) | collect_list() |
           flat_map_iterable([less = std::move(less)](auto items) mutable {
             std::stable_sort(items.begin(), items.end(), std::ref(less));
             return items;
           });
  }};
}

}  // namespace tandem::flux
