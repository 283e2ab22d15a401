#pragma once

#include <utility>

#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/operators/group_by.hpp"
#include "tandem/flux/operators/publish_on.hpp"

namespace tandem::flux {

/// Deals the items in turn to `rails` rails, runs `rail(publisher)` for each on the scheduler, and
/// merges the results in no set order. `rail` may also be an operator, such as `map(f)`. An item
/// crosses threads twice, so rails pay when its work takes far longer; `buffer` makes it so.
template <class Rail>
auto parallel(int rails, Scheduler& scheduler, Rail rail) {
  detail::require(rails > 0, "parallel: the number of rails must be positive");
  return Operator{[rails, &scheduler, rail = std::move(rail)](auto source) mutable {
    auto deal = [rails, turn = 0](const auto& /*item*/) mutable {
      return turn = turn + 1 == rails ? 0 : turn + 1;
    };
    auto run = [&scheduler, rail = std::move(rail)](auto group) mutable {
      auto items = std::move(group) | publish_on(scheduler);
      if constexpr (requires { rail.apply; }) {
        return std::move(items) | rail;
      } else {
        return rail(std::move(items));
      }
    };
    return std::move(source) | group_by(deal) | flat_map(std::move(run), rails, default_prefetch);
  }};
}

}  // namespace tandem::flux
