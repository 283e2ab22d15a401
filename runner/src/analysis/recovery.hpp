#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// How long after the load's spike the arm served as it did before. Absent without a spike.
std::optional<Recovery> recovery_of(const Setting& setting, const Rounds& rounds);

}  // namespace tandem::runner
