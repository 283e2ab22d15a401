#include "database.hpp"

#include <fmt/format.h>

#include <atomic>

#include "tandem/spec/database.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::postgresql {
namespace {

std::string value_of(const std::vector<spec::TextPart>& parts, const app::Random& random) {
  std::string value;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    value += parts[index].literal;
    if (const auto& variable = parts[index].variable) {
      const std::uint64_t draw = variable->random ? random.fork(index).bits() : random.request();
      const std::uint64_t span = variable->most - variable->least + 1;
      value += std::to_string(variable->least + (span == 0 ? draw : draw % span));
    }
  }
  return value;
}

}  // namespace

std::string required_database() {
  if (auto named = spec::named_database()) return *named;
  throw spec::UsageError(
      "set TANDEM_DATABASE to the URL of a PostgreSQL database (tandem database starts a private "
      "one, and so does tandem run)");
}

std::optional<std::string> given_schema() {
  if (auto given = spec::variable_if_set(spec::schema_variable)) {
    const std::string_view name = *given;
    if (name.starts_with("tandem_") && name.find_first_not_of("0123456789abcdef", 7) == name.npos) {
      return given;
    }
    throw spec::UsageError(fmt::format("{} names no schema of Tandem's", spec::schema_variable));
  }
  return std::nullopt;
}

Database::Database(app::Application& app)
    : app_(app), address_{required_database(), find_or_make_schema()}, worlds_(address_.schema) {
  const spec::ServerSpec& server = app.spec();
  Pool::Settings settings{address_, server.database_pool, server.database_pipeline,
                          worlds_.statements()};
  settings.statements.push_back(&sleep_);
  for (const spec::step::Query* query : spec::steps_of<spec::step::Query>(server.service)) {
    if (query->sql.empty()) continue;
    const Statement statement{fmt::format("step{}", own_sql_.size()), query->sql,
                              query->params.size(), true};
    settings.statements.push_back(&(own_sql_[query] = statement));
  }
  pool_.emplace(std::move(settings), app.database_permits(), app.offload_pool());
}

// Dropping the tables ends the statements that the pool would have to wait for.
// A pooler may have no connection left for that until the idle ones are closed.
Database::~Database() {
  pool_->close_idle();
  tables_.reset();
}

std::string Database::find_or_make_schema() {
  if (const auto given = given_schema()) return *given;
  tables_.emplace(app_.spec().database_setup, std::vector<std::string>(), [] { return true; });
  return tables_->schema();
}

Batch Database::batch_of(const spec::step::Query& query, const app::Random& random) const {
  if (query.sql.empty()) {
    const std::chrono::duration<double> seconds = random.draw(query.time);
    return {{&sleep_, {fmt::format("{}", seconds.count())}}};
  }
  Execution execution{&own_sql_.at(&query)};
  for (std::size_t index = 0; index < query.params.size(); ++index) {
    execution.parameters.push_back(value_of(query.params[index], random.fork(index)));
  }
  return {std::move(execution)};
}

flux::Error as_reply(const flux::Error& error) {
  if (!flux::holds<Unavailable>(error)) return error;
  static std::atomic<std::uint64_t> outages{0};
  if (++outages <= 20) fmt::print(stderr, "the database is away: {}\n", flux::message_of(error));
  return std::make_exception_ptr(app::HttpError(503, "the database is not available"));
}

}  // namespace tandem::postgresql
