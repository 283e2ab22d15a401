#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "tandem/spec/units.hpp"

// A database is named in the environment alone, so that its password is
// in no file, no result and no list of processes.
namespace tandem::spec {

inline constexpr const char* database_variable = "TANDEM_DATABASE";
/// Set by whoever has made the tables already.
inline constexpr const char* schema_variable = "TANDEM_DATABASE_SCHEMA";

/// A scenario's `[database]`.
struct Database {
  std::string kind;                    ///< The name of a registered DatabaseKind.
  std::filesystem::path setup;         ///< SQL to run in Tandem's schema. Empty: none.
  std::optional<Duration> restart_at;  ///< From the start of each window.
};

/// The value of an environment variable, unless it is unset or empty.
inline std::optional<std::string> variable_if_set(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

inline std::optional<std::string> named_database() { return variable_if_set(database_variable); }

}  // namespace tandem::spec
