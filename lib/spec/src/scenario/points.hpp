#pragma once

#include <vector>

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// One point for each combination of the values in `root`'s flat sweep.
std::vector<Point> read_points(Reader& reader, const Value& root, std::string_view metric);

}  // namespace tandem::spec::document
