#pragma once

#include "tandem/spec/load.hpp"
#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::spec::document {

/// Refuses a table that no scenario has. In scenario_file.cpp, which knows them all.
void check_top_keys(Reader& reader, const Value& root);

/// Reads `[[journey]]` and `[data.NAME]`.
void read_journeys(Reader& reader, const Value& root, LoadSpec& load);

/// Copies the tables of `file` that say what to send, and those that its routes' steps need, to
/// `root`. It leaves out the keys of `[load]` that the `typed` settings take the place of.
void take_traffic(Reader& reader, Value& root, const std::filesystem::path& file,
                  const std::vector<Overrides::Setting>& typed);

}  // namespace tandem::spec::document
