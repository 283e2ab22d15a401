#include "database_reader.hpp"

#include <algorithm>

#include "tandem/spec/backend.hpp"

namespace tandem::spec::document {
namespace {

bool needs_database(const Arm& arm, const LoadSpec& load, const DatabaseKind& kind) {
  const Service& service = arm.server.service;
  const auto asks = [&](const RequestSpec& request) {
    const std::string path = request.path.substr(0, request.path.find('?'));
    return std::ranges::count(kind.routes, path) != 0 &&
           std::ranges::count(service.routes, path, &ServedRoute::path) == 0;
  };
  return arm.kind == Arm::Kind::model &&
         (arm.server.database || !steps_of<step::Query>(service).empty() ||
          std::ranges::any_of(load.mix, asks));
}

}  // namespace

std::optional<Database> read_database(Reader& reader, const Value& root) {
  const Value* table = root.find("database");
  if (!table) return std::nullopt;
  if (const Value* url = table->is_scalar() ? table : table->find("url")) {
    url->refuse("a database is named by the environment variable TANDEM_DATABASE, not in a file");
  }
  const auto kinds = names_in(reader.backends().databases, &DatabaseKind::name);
  Database database{.kind = std::string(kinds.at(0))};
  const auto set_setup = [&database](std::string_view path, Source) {
    database.setup = std::filesystem::absolute(path);
    if (!is_regular_file(database.setup)) throw UsageError("no file " + database.setup.string());
  };
  reader.apply(*table, {{"kind", "NAME", "", set_choice(database.kind, kinds)},
                        {"setup", "FILE", "", set_setup},
                        {"restart-at", "DURATION", "", set_duration(database.restart_at)}});
  return database;
}

std::optional<Database> database_of(Reader& reader, const Value& root, const Point& point) {
  std::optional<Database> database = read_database(reader, root);
  const DatabaseKind& usual = reader.backends().databases.at(0);
  const auto needs = [&](const Arm& arm) { return needs_database(arm, point.load, usual); };
  if (!database && std::ranges::any_of(point.arms, needs))
    database = Database{std::string(usual.name)};
  if (!database) return std::nullopt;
  if (const auto window = window_of(point.load); window && database->restart_at >= window) {
    root.require("database").require("restart_at").refuse("must be inside the load's duration");
  }
  return database;
}

}  // namespace tandem::spec::document
