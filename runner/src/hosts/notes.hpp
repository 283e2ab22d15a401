#pragma once

#include <span>
#include <string>
#include <vector>

#include "tandem/runner/trial.hpp"

namespace tandem::runner {

/// Says what ran on other hosts or as ranks. Empty for a run on one machine.
std::vector<std::string> notes_on_hosts(std::span<const Trial> trials);

}  // namespace tandem::runner
