#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// What the measurements show to have bounded this arm. `rounds` must hold a measurement.
Limit limit_of(const Setting& setting, const Rounds& rounds);

std::optional<double> loop_lag_us(const Measurement& measurement);

}  // namespace tandem::runner
