#pragma once

#include <map>
#include <optional>

#include "tandem/app/application.hpp"
#include "tandem/postgresql/pool.hpp"
#include "tandem/postgresql/tables.hpp"
#include "techempower.hpp"

namespace tandem::postgresql {

inline constexpr const char* sleep_sql = "SELECT pg_sleep($1)";

/// TANDEM_DATABASE. Throws spec::UsageError if it is not set.
std::string required_database();
/// The schema whose tables somebody has made already. Throws spec::UsageError for a foreign one.
std::optional<std::string> given_schema();

/// One server's tables, statements and pool, whatever its model. Thread-safe.
class Database {
 public:
  /// Throws where the database cannot be reached or a step's SQL cannot be prepared.
  explicit Database(app::Application& app);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  app::Application& app() { return app_; }
  Pool& pool() { return *pool_; }
  const RouteStatements& worlds() const { return worlds_; }
  Batch batch_of(const spec::step::Query& query, const app::Random& random) const;

 private:
  std::string find_or_make_schema();

  app::Application& app_;
  std::optional<Tables> tables_;
  Address address_;
  RouteStatements worlds_;
  Statement sleep_{"sleep", sleep_sql, 1, true};
  std::map<const spec::step::Query*, Statement> own_sql_;
  std::optional<Pool> pool_;
};

/// What the client is told: 503 for a database that is away. Any other error stays as it is.
flux::Error as_reply(const flux::Error& error);

}  // namespace tandem::postgresql
