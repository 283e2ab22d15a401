#pragma once

#include <utility>

#include "tandem/flux/detail/flatten.hpp"
#include "tandem/flux/sources/from.hpp"

namespace tandem::flux {

/// The elements of the container or range that `expand(item)` returns, in order. Fuses.
///
///     --1--2--|   flat_map_iterable([a b])   --1a1b--2a2b--|
template <class F>
auto flat_map_iterable(F expand) {
  return detail::item_operator(std::move(expand), []<class S>(S source, F f) {
    auto elements = [f = std::move(f)](ItemOf<S>&& item) mutable {
      return from(f(std::move(item)));
    };
    return detail::Flatten<S, decltype(elements)>{
        {}, std::move(source), {std::move(elements), default_prefetch, default_prefetch}};
  });
}

}  // namespace tandem::flux
