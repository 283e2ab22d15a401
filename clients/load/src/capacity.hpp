#pragma once

#include <functional>

#include "tandem/load/run.hpp"

namespace tandem::load {

using RunOnce = std::function<Result(const spec::LoadSpec&)>;

/// Doubles the rate until the objective fails, then halves the gap until it is under 3%. Returns
/// the result of the highest rate that met it, or of the last one tried, with `capacity` set.
Result find_capacity(const spec::LoadSpec& spec, const Control& control, const RunOnce& run_once);

}  // namespace tandem::load
