#pragma once

#include "companion.hpp"

namespace tandem::runner {

bool needs_postgresql(const Occasion& occasion);

/// The database that TANDEM_DATABASE names, or else a private one, with new tables for each trial.
std::unique_ptr<Companion> start_postgresql(const Occasion& occasion);

}  // namespace tandem::runner
