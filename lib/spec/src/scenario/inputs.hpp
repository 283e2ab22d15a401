#pragma once

#include <string>

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// `Scenario::inputs`, for a scenario whose points have been read from `root`.
std::string inputs_of(const Reader& reader, const Value& root, const Scenario& scenario);

}  // namespace tandem::spec::document
