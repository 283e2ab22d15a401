#pragma once

#include "tandem/runner/results.hpp"

namespace tandem::runner {

/// Fills in `crossovers`, `overall` and `summary` from the scenario's points.
void summarise_scenario(ScenarioResult& scenario);

/// `At connections = 100: SENTENCE`, or the sentence alone without a sweep.
std::string at_point(const PointResult& point, const std::string& sentence);

}  // namespace tandem::runner
