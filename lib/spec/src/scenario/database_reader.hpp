#pragma once

#include "tandem/spec/database.hpp"
#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// `[database]`, if the file has it.
std::optional<Database> read_database(Reader& reader, const Value& root);

/// As `read_database`, but also present where one of the point's models needs a database.
std::optional<Database> database_of(Reader& reader, const Value& root, const Point& point);

}  // namespace tandem::spec::document
