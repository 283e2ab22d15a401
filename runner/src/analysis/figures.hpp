#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// All that results.json says of one arm at one point.
ArmFigures figures_of(const Setting& setting, const Rounds& rounds);

}  // namespace tandem::runner
