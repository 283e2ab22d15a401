#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// The share of a server's CPUs from which other processes' use of them is worth a word.
inline constexpr double notable_intrusion = 0.15;

/// What the measurements show to have bounded this arm. `rounds` must hold a measurement.
Limit limit_of(const Setting& setting, const Rounds& rounds);

std::optional<double> loop_lag_us(const Measurement& measurement);

}  // namespace tandem::runner
