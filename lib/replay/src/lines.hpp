#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "tandem/replay/recording.hpp"

namespace tandem::replay {

/// Reads an access log or a list of paths, from `line`, which has that number, to the end of `in`.
/// Nothing if it is neither.
std::optional<Recording> read_lines(std::string line, std::uint64_t number, std::istream& in,
                                    Writes writes);

}  // namespace tandem::replay
