#pragma once

#include "tandem/spec/database.hpp"
#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// `[database]`, if the file has it.
std::optional<Database> read_database(Reader& reader, const Value& root);

/// As `read_database`, but also present where one of the point's models needs a database.
std::optional<Database> database_of(Reader& reader, const Value& root, const Point& point);

/// Those in the environment. A user's own server inherits them, and may log them.
void learn_database_secrets(Redactor& redactor);

}  // namespace tandem::spec::document
