#pragma once

#include <filesystem>

namespace tandem::runner {

/// Sets up a database as for a trial, prints the `export` lines that lead to it, and keeps it until
/// this process is interrupted.
void keep_database(const std::filesystem::path& setup);

}  // namespace tandem::runner
