#include "tandem/postgresql/connection.hpp"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "sql.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::postgresql {
namespace {

std::string first_line(std::string_view message) {
  return std::string(message.substr(0, message.find('\n')));
}

/// libpq's messages quote what it cannot parse, and the host, port or name that a piece of a
/// password has been mistaken for.
void require_well_formed(const std::string& connection) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(connection.c_str(), nullptr), PQconninfoFree);
  bool is_sound = options != nullptr;
  for (const auto* option = options.get(); is_sound && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    if (key == "host" || key == "port" || key == "dbname") is_sound = value.find('@') == value.npos;
  }
  if (is_sound) return;
  throw DatabaseError(
      "TANDEM_DATABASE is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME or "
      "\"host=HOST user=USER\"; in a URL, percent-encode a password's @, /, % and spaces");
}

pg_conn* open_handle(const Address& address) {
  require_well_formed(address.connection);
  // The user's string overrides what comes before it. The timeouts notice a host that has vanished.
  const std::array<const char*, 6> keys = {"connect_timeout",     "keepalives_idle",
                                           "keepalives_interval", "dbname",
                                           "client_encoding",     nullptr};
  const std::array<const char*, 6> values = {"5",    "5",    "2", address.connection.c_str(),
                                             "UTF8", nullptr};
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

std::string path_setting(const std::string& schema, bool is_local) {
  return fmt::format(
      "set_config('search_path', concat_ws(',', '{}', "
      "nullif(nullif(current_setting('search_path'), ''), '\"\"')), {})",
      schema, is_local);
}

/// Nobody may end a pooler's session from outside, so a statement must notice that Tandem has gone.
std::string departure_setting(pg_conn* handle, bool is_local) {
  if (PQserverVersion(handle) < 140000) return "''";
  return fmt::format("set_config('client_connection_check_interval', '200ms', {})", is_local);
}

}  // namespace

void Connection::CloseConnection::operator()(pg_conn* handle) const { PQfinish(handle); }

Connection::Connection(const Address& address)
    : handle_(open_handle(address)), schema_(address.schema) {
  if (PQstatus(handle_.get()) != CONNECTION_OK) give_up();
  PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  // A pooler greets its clients with a process id of its own making.
  const Row session(checked(PQexec(handle_.get(), "SELECT pg_catalog.pg_backend_pid()")));
  owns_session_ = session.number(0) == PQbackendPID(handle_.get());
  // Not in the greeting: PgBouncer would leave the name to later clients that have none.
  if (owns_session_) execute("SET application_name = " + schema_);
}

void Connection::execute(const std::string& sql) { checked(PQexec(handle_.get(), sql.c_str())); }

void Connection::put_schema_on_path() { execute("SELECT " + path_setting(schema_, false)); }

void Connection::execute_and_close(std::vector<std::string> statements) {
  if (!owns_session_) {
    statements.insert(statements.begin(), "SELECT " + departure_setting(handle_.get(), false));
  }
  if (PQenterPipelineMode(handle_.get()) != 1) give_up();
  for (const std::string& statement : statements) send_sql(statement.c_str());
  if (PQsendFlushRequest(handle_.get()) != 1) give_up();
  flush();
  for (std::size_t count = 0; count < statements.size(); ++count) await_result();
  handle_.reset();
}

void Connection::enter_service(std::span<const Statement* const> statements, bool pipelined) {
  pipelined_ = pipelined;
  if (owns_session_) {
    put_schema_on_path();
  } else {
    step_settings_ = fmt::format("SELECT WHERE {} || {} IS NULL", path_setting(schema_, true),
                                 departure_setting(handle_.get(), true));  // It gives no row.
  }
  // One execution and its sync are the same bytes in pipeline mode as outside it.
  if (PQenterPipelineMode(handle_.get()) != 1) give_up();
  for (const Statement* statement : statements) {
    try {
      prepare(*statement);
    } catch (const Unavailable&) {
      throw;
    } catch (const DatabaseError& error) {
      throw DatabaseError(fmt::format("cannot prepare \"{}\": {}", statement->sql, error.what()));
    }
  }
  if (PQsetnonblocking(handle_.get(), 1) != 0) give_up();
}

void Connection::prepare(const Statement& statement) {
  if (const auto word = owns_session_ ? std::nullopt : session_word(statement.sql)) {
    throw DatabaseError(
        fmt::format("TANDEM_DATABASE names a pooler such as PgBouncer, where {} could reach into "
                    "other clients' sessions; name PostgreSQL itself",
                    *word));
  }
  const char* name = owns_session_ ? statement.name.c_str() : "";
  if (!owns_session_) send_sql(step_settings_.c_str());
  if (PQsendPrepare(handle_.get(), name, statement.sql.c_str(), 0, nullptr) != 1 ||
      PQsendDescribePrepared(handle_.get(), name) != 1) {
    give_up();
  }
  sync();
  if (!owns_session_) await_result();
  await_result();
  const int wanted = PQnparams(await_result().get());
  checked(PQgetResult(handle_.get()));  // The sync's.
  if (static_cast<std::size_t>(wanted) != statement.parameters) {
    throw DatabaseError(fmt::format("it takes {} params, not {}", wanted, statement.parameters));
  }
}

void Connection::send_sql(const char* sql) {
  if (PQsendQueryParams(handle_.get(), sql, 0, nullptr, nullptr, nullptr, nullptr, 0) != 1) {
    give_up();
  }
}

void Connection::sync() {
  if (PQpipelineSync(handle_.get()) != 1) give_up();
}

Result Connection::await_result() {
  Result result = checked(PQgetResult(handle_.get()));
  const Result end(PQgetResult(handle_.get()));
  return result;
}

void Connection::begin(Batch batch) {
  batch_ = std::move(batch);
  sent_ = synced_ = 0;
  if (is_busy()) send_more();
}

void Connection::send_more() {
  const std::size_t end = pipelined_ ? batch_.size() : sent_ + 1;
  // libpq writes at every sync. Corked, a batch is still one packet, and wakes the database once.
  const bool corks = end - sent_ > 1;
  if (corks) net::set_corked(descriptor(), true);
  // Under one sync, only BEGIN and COMMIT give each execution a transaction of its own.
  const bool delimits = corks && !owns_session_;
  while (sent_ < end) {
    if (delimits) send_sql("BEGIN");
    send(batch_[sent_++]);
    if (delimits) send_sql("COMMIT");
    if (owns_session_ || sent_ == end) sync();
  }
  flush();
  if (corks) net::set_corked(descriptor(), false);
  PQsetSingleRowMode(handle_.get());
}

void Connection::send(const Execution& execution) {
  values_.clear();
  for (const std::string& value : execution.parameters) values_.push_back(value.c_str());
  const Statement& statement = *execution.statement;
  const int count = static_cast<int>(values_.size());
  if (!owns_session_ && statement.is_step) send_sql(step_settings_.c_str());
  const int sent = owns_session_ ? PQsendQueryPrepared(handle_.get(), statement.name.c_str(), count,
                                                       values_.data(), nullptr, nullptr, 0)
                                 : PQsendQueryParams(handle_.get(), statement.sql.c_str(), count,
                                                     nullptr, values_.data(), nullptr, nullptr, 0);
  if (sent != 1) give_up();
}

void Connection::flush() {
  const int state = PQflush(handle_.get());
  if (state < 0) give_up();
  has_unsent_bytes_ = state == 1;
}

void Connection::receive() {
  if (PQconsumeInput(handle_.get()) != 1) give_up();
  if (has_unsent_bytes_) flush();
}

std::optional<Row> Connection::take_row() {
  while (is_busy()) {
    if (PQstatus(handle_.get()) != CONNECTION_OK) give_up();
    if (PQisBusy(handle_.get()) == 1) break;
    Result result(PQgetResult(handle_.get()));
    if (!result) {
      if (!owns_session_) PQsetSingleRowMode(handle_.get());  // For what follows under this sync.
      continue;
    }
    switch (PQresultStatus(result.get())) {
      case PGRES_SINGLE_TUPLE:
        return Row(std::move(result));
      case PGRES_PIPELINE_SYNC:
        on_sync();
        break;
      case PGRES_FATAL_ERROR:
        if (!refusal_) refusal_ = first_line(PQresultErrorMessage(result.get()));
        break;
      case PGRES_COPY_IN:
      case PGRES_COPY_OUT:
        give_up("a query step cannot COPY to or from the client");
      default:
        break;
    }
  }
  return std::nullopt;
}

void Connection::on_sync() {
  synced_ = owns_session_ ? synced_ + 1 : sent_;
  if (synced_ < sent_) {
    PQsetSingleRowMode(handle_.get());
  } else if (refusal_) {
    batch_.clear();
    throw DatabaseError(*std::exchange(refusal_, std::nullopt));
  } else if (is_busy()) {
    send_more();
  }
}

int Connection::descriptor() const { return PQsocket(handle_.get()); }

short Connection::awaited_events() const { return has_unsent_bytes_ ? POLLIN | POLLOUT : POLLIN; }

void Connection::abandon() noexcept {
  constexpr int most_cancels = 50;
  batch_.resize(sent_);
  try {
    // A cancel costs the database a process, so a quick statement is left to end. One that comes
    // between two statements is ignored, and so it is repeated.
    if (drain_for(std::chrono::milliseconds(10))) return;
    for (int cancels = 0; cancels < most_cancels; ++cancels) {
      cancel();
      if (drain_for(std::chrono::milliseconds(100))) return;
    }
  } catch (const std::exception&) {
    return;  // The batch has ended as cancelled, or the connection is gone.
  }
}

bool Connection::drain_for(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    while (take_row()) {
    }
    if (!is_busy()) return true;
    const auto left = deadline - std::chrono::steady_clock::now();
    if (left <= left.zero() || !net::wait_for(descriptor(), awaited_events(), left)) return false;
    receive();
  }
}

void Connection::cancel() {
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> request(PQgetCancel(handle_.get()),
                                                                   PQfreeCancel);
  std::array<char, 256> message{};
  if (PQcancel(request.get(), message.data(), message.size()) != 1) give_up(message.data());
}

bool Connection::is_reusable() const {
  return !is_busy() && PQtransactionStatus(handle_.get()) == PQTRANS_IDLE;
}

bool Connection::was_closed() const { return net::wait_for(descriptor(), POLLIN, {}); }

Result Connection::checked(pg_result* result) {
  Result owned(result);
  if (PQstatus(handle_.get()) != CONNECTION_OK) give_up();
  switch (PQresultStatus(result)) {
    case PGRES_FATAL_ERROR:
      throw DatabaseError(first_line(PQerrorMessage(handle_.get())));
    case PGRES_COPY_IN:
    case PGRES_COPY_OUT:
      throw DatabaseError("COPY to or from the client is not supported; use INSERT");
    default:
      return owned;
  }
}

void Connection::give_up(const std::string& cause) {
  const std::string message = first_line(cause.empty() ? PQerrorMessage(handle_.get()) : cause);
  handle_.reset();
  batch_.clear();
  throw Unavailable(message);
}

}  // namespace tandem::postgresql
