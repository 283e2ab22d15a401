#include "tandem/spec/database.hpp"

#include <cstdlib>

namespace tandem::spec {

std::optional<std::string> named_database() {
  const char* value = std::getenv(database_variable);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace tandem::spec
