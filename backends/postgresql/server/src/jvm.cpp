// What a Spring model needs to reach the database that libpq would reach.

#include <fmt/format.h>
#include <libpq-fe.h>

#include <array>

#include "database.hpp"
#include "sql.hpp"
#include "tandem/postgresql/extend.hpp"
#include "tandem/spec/database.hpp"

namespace tandem::postgresql {
namespace {

std::string value_from(pg_conn* handle, const std::string& sql) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(handle, sql.c_str()), PQclear);
  if (PQntuples(result.get()) != 1) throw DatabaseError(PQerrorMessage(handle));
  return PQgetvalue(result.get(), 0, 0);
}

/// libpq leaves the type of a parameter to the database, where Java's drivers state it. So each is
/// sent as text, and cast to the type that the database chose.
app::JvmDatabase::Statement jvm_statement(pg_conn* handle, const std::string& sql,
                                          std::size_t parameters) {
  using Owned = std::unique_ptr<PGresult, decltype(&PQclear)>;
  const auto checked = [&](const Owned& result) {
    if (PQresultStatus(result.get()) == PGRES_COMMAND_OK) return;
    const std::string_view cause = PQerrorMessage(handle);
    throw DatabaseError(
        fmt::format("cannot prepare \"{}\": {}", sql, cause.substr(0, cause.find('\n'))));
  };
  checked({PQprepare(handle, "", sql.c_str(), static_cast<int>(parameters), nullptr), PQclear});
  const Owned described(PQdescribePrepared(handle, ""), PQclear);
  checked(described);
  if (static_cast<std::size_t>(PQnparams(described.get())) != parameters) {
    throw DatabaseError(
        fmt::format("\"{}\" takes {} params, not {}", sql, PQnparams(described.get()), parameters));
  }
  app::JvmDatabase::Statement statement;
  for (const SqlPart& part : split_at_placeholders(sql)) {
    statement.jdbc += part.text;
    statement.r2dbc += part.text;
    if (part.text == "?") statement.jdbc += '?';  // An operator, which JDBC writes twice.
    if (part.parameter == 0) continue;
    const Oid oid = PQparamtype(described.get(), static_cast<int>(part.parameter) - 1);
    const std::string type = value_from(handle, fmt::format("SELECT format_type({}, -1)", oid));
    statement.jdbc += fmt::format("(?::text::{})", type);
    statement.r2dbc += fmt::format("(${}::text::{})", part.parameter, type);
    statement.order.push_back(part.parameter - 1);
  }
  return statement;
}

/// libpq has read the URL, its variables and the password file.
std::map<std::string, std::string> jvm_properties(pg_conn* handle, const std::string& schema) {
  std::string host = PQhost(handle);
  if (host.starts_with('/') || host.starts_with('@')) {
    throw spec::UsageError(
        "the Spring models do not support a database on a Unix socket; name a host in "
        "TANDEM_DATABASE");
  }
  if (host.find(':') != host.npos) host = '[' + host + ']';
  std::string name;
  for (const unsigned char letter : std::string_view(PQdb(handle))) {
    name += fmt::format("%{:02X}", letter);
  }
  const std::string place = fmt::format("postgresql://{}:{}/{}", host, PQport(handle), name);
  std::map<std::string, std::string> properties{{"spring.datasource.url", "jdbc:" + place},
                                                {"spring.r2dbc.url", "r2dbc:" + place}};
  for (const std::string side : {"spring.datasource.", "spring.r2dbc."}) {
    properties[side + "username"] = PQuser(handle);
    properties[side + "password"] = PQpass(handle);
  }
  const auto set = [&](std::string_view jdbc, std::string_view r2dbc, const std::string& value) {
    properties[fmt::format("spring.datasource.hikari.data-source-properties.{}", jdbc)] = value;
    properties[fmt::format("spring.r2dbc.properties.{}", r2dbc)] = value;
  };
  set("currentSchema", "schema", value_from(handle, "SHOW search_path"));
  set("ApplicationName", "applicationName", schema);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> tls_keys{
      {{"sslmode", "sslMode"},
       {"sslrootcert", "sslRootCert"},
       {"sslcert", "sslCert"},
       {"sslkey", "sslKey"}}};
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfo(handle),
                                                                             PQconninfoFree);
  for (const auto* option = options.get(); option->keyword != nullptr; ++option) {
    for (const auto& [key, r2dbc] : tls_keys) {
      if (key == option->keyword && option->val != nullptr) set(key, r2dbc, option->val);
    }
  }
  return properties;
}

}  // namespace

app::JvmDatabase jvm_database(const spec::ServerSpec& server) {
  const std::optional<std::string> schema = given_schema();
  if (!schema) {
    throw spec::UsageError(
        "the Spring models do not make Tandem's tables; run tandem database, and paste the line "
        "that it prints (tandem run does this for you)");
  }
  Connection connection({required_database(), *schema});
  if (!connection.owns_session()) {
    throw spec::UsageError(
        "the Spring models do not support a pooler such as PgBouncer; name PostgreSQL itself in "
        "TANDEM_DATABASE");
  }
  connection.put_schema_on_path();
  app::JvmDatabase database{.properties = jvm_properties(connection.handle(), *schema)};
  for (const spec::step::Query* query : spec::steps_of<spec::step::Query>(server.service)) {
    database.statements[query->sql] =
        query->sql.empty() ? jvm_statement(connection.handle(), sleep_sql, 1)
                           : jvm_statement(connection.handle(), query->sql, query->params.size());
  }
  return database;
}

}  // namespace tandem::postgresql
