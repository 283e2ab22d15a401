#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tandem/spec/service.hpp"

// PostgreSQL in a scenario. A database is named in the environment alone, so that its password is
// in no file, no result and no list of processes.
namespace tandem::spec {

inline constexpr const char* database_variable = "TANDEM_DATABASE";
/// Set by whoever has made the tables already.
inline constexpr const char* schema_variable = "TANDEM_DATABASE_SCHEMA";

/// A scenario's `[database]`.
struct Database {
  std::filesystem::path setup;         ///< SQL to run in Tandem's schema. Empty: none.
  std::optional<Duration> restart_at;  ///< From the start of each window.
};

/// The value of TANDEM_DATABASE, unless it is unset or empty.
std::optional<std::string> named_database();

}  // namespace tandem::spec
