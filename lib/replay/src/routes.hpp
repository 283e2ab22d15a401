#pragma once

#include "tandem/replay/recording.hpp"

namespace tandem::replay {

/// Fills in `routes` and each request's `route`. Requests share a route if they differ only in
/// their query and in segments that are ids: those that look like one or like a secret, and rare
/// words at a place where there are many, such as users' names.
void assign_routes(Recording& recording);

}  // namespace tandem::replay
