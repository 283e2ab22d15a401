#pragma once

#include "tandem/flux/operators/publish_on.hpp"
#include "tandem/flux/schedulers/immediate.hpp"

namespace tandem::flux {

/// Asks for `batch` items at first, and for three quarters of that each time as many have gone on,
/// whatever the demand from downstream.
inline auto limit_rate(Demand batch) { return publish_on(schedulers::immediate(), batch); }

}  // namespace tandem::flux
