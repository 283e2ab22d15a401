#pragma once

#include <utility>

#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/sources/delay.hpp"

namespace tandem::flux {

/// Holds each item for `wait`, one after another, and passes it on from the scheduler.
///
///     123|   delay_elements(3)   ---1---2---3|
inline auto delay_elements(Duration wait, Scheduler& scheduler) {
  return concat_map([timer = delay(wait, scheduler)](auto item) {
    return timer | map([item = std::move(item)](Unit /*due*/) mutable { return std::move(item); });
  });
}

}  // namespace tandem::flux
