#include "database_reader.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

bool asks_database_route(const RequestSpec& request, const Service& service) {
  constexpr std::array<std::string_view, 5> routes = {"/db", "/queries", "/updates", "/fortunes",
                                                      "/rows"};
  const std::string path = request.path.substr(0, request.path.find('?'));
  return std::ranges::count(routes, path) != 0 &&
         std::ranges::count(service.routes, path, &ServedRoute::path) == 0;
}

bool needs_database(const Arm& arm, const LoadSpec& load) {
  const Service& service = arm.server.service;
  const auto asks = [&](const RequestSpec& one) { return asks_database_route(one, service); };
  return arm.kind == Arm::Kind::model &&
         (arm.server.database || !steps_of<step::Query>(service).empty() ||
          std::ranges::any_of(load.mix, asks));
}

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

}  // namespace

void learn_database_secrets(Redactor& redactor) {
  if (const char* password = std::getenv("PGPASSWORD")) redactor.add(password);
  if (const auto connection = named_database()) {
    redactor.add(*connection);
    if (connection->find("://") != std::string::npos) redactor.learn(Form::url, *connection);
    redactor.add(keyed_password(*connection));
  }
}

std::optional<Database> read_database(Reader& reader, const Value& root) {
  const Value* table = root.find("database");
  if (!table) return std::nullopt;
  if (const Value* url = table->is_scalar() ? table : table->find("url")) {
    url->refuse("a database is named by the environment variable TANDEM_DATABASE, not in a file");
  }
  Database database;
  const auto set_setup = [&database](std::string_view path, Source) {
    database.setup = std::filesystem::absolute(path);
    if (!is_regular_file(database.setup)) throw UsageError("no file " + database.setup.string());
  };
  reader.apply(*table, {{"setup", "FILE", "", set_setup},
                        {"restart-at", "DURATION", "", set_duration(database.restart_at)}});
  return database;
}

std::optional<Database> database_of(Reader& reader, const Value& root, const Point& point) {
  std::optional<Database> database = read_database(reader, root);
  const auto needs = [&](const Arm& arm) { return needs_database(arm, point.load); };
  if (!database && std::ranges::any_of(point.arms, needs)) database.emplace();
  if (!database) return std::nullopt;
  if (const auto window = window_of(point.load); window && database->restart_at >= window) {
    root.require("database").require("restart_at").refuse("must be inside the load's duration");
  }
  return database;
}

}  // namespace tandem::spec::document
