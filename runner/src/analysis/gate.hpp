#pragma once

#include "tandem/runner/results.hpp"

namespace tandem::runner {

/// Whether any arm is worse than its baseline by more than `margin`.
Gate apply_gate(const Results& results, double margin);

}  // namespace tandem::runner
