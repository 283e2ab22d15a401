#include "tandem/spec/database.hpp"

#include <cstdlib>

namespace tandem::spec {
namespace {

void collect_queries(const Steps& steps, std::vector<const step::Query*>& found) {
  for (const Step& step : steps) {
    if (const auto* query = std::get_if<step::Query>(&step.action)) found.push_back(query);
    if (const auto* parallel = std::get_if<step::Parallel>(&step.action)) {
      for (const Steps& branch : parallel->branches) collect_queries(branch, found);
    }
  }
}

}  // namespace

std::optional<std::string> named_database() {
  const char* value = std::getenv(database_variable);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<const step::Query*> queries_of(const Service& service) {
  std::vector<const step::Query*> found;
  for (const ServedRoute& route : service.routes) collect_queries(route.steps, found);
  return found;
}

}  // namespace tandem::spec
