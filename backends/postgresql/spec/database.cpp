#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

/// The value of `password=` in a URL's query or among libpq's `key=value` pairs.
std::string_view keyed_password(std::string_view connection) {
  constexpr std::string_view key = "password";
  const std::size_t at = connection.find(key);
  if (at == connection.npos) return {};
  std::string_view value = text::trim(connection.substr(at + key.size()));
  if (!value.starts_with('=')) return {};
  value = text::trim(value.substr(1));
  if (value.starts_with('\'')) return value.substr(1, value.find('\'', 1) - 1);
  return value.substr(0, value.find(connection.find("://") == connection.npos ? ' ' : '&'));
}

void learn_postgresql_secrets(Redactor& redactor) {
  if (const char* password = std::getenv("PGPASSWORD")) redactor.add(password);
  if (const auto connection = named_database()) {
    redactor.add(*connection);
    if (connection->find("://") != std::string::npos) redactor.learn(Form::url, *connection);
    redactor.add(keyed_password(*connection));
  }
}

}  // namespace

void add_postgresql(BackendRegistry& registry) {
  registry.databases.push_back({"postgresql",
                                "PostgreSQL",
                                {"/db", "/queries", "/updates", "/fortunes", "/rows"},
                                learn_postgresql_secrets});
}

}  // namespace tandem::spec
