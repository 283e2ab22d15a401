#pragma once

#include <vector>

#include "tandem/runner/results.hpp"

namespace tandem::runner {

/// Where the verdict of the comparison with this index changes, along each axis of numbers.
std::vector<Crossover> find_crossovers(const ScenarioResult& scenario, std::size_t comparison);

}  // namespace tandem::runner
