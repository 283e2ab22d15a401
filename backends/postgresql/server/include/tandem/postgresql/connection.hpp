#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "tandem/postgresql/statement.hpp"

struct pg_conn;

namespace tandem::postgresql {

struct Address {
  std::string connection;  ///< A libpq URL or `key=value` string, which may hold a password.
  std::string schema;      ///< Tandem's own. It is also the name of the sessions that it owns.
};

/// A libpq connection, for one caller at a time. Its batches never wait: they say what to wait for,
/// so the blocking and the non-blocking repository differ in nothing else. Failures throw
/// DatabaseError.
///
/// Behind a pooler such as PgBouncer, each sync may hand the session to another client. There it
/// sets nothing for longer than a transaction, names no statement, and has one sync under way.
class Connection {
 public:
  /// Blocks.
  explicit Connection(const Address& address);

  /// False behind a pooler, in any of its modes.
  bool owns_session() const { return owns_session_; }
  pg_conn* handle() { return handle_.get(); }

  // Each of these four blocks, and is for a connection that is not in service.

  /// For SQL that leaves nothing in the session.
  void execute(const std::string& sql);
  /// Puts Tandem's schema first on the search path of a session that it owns.
  void put_schema_on_path();
  /// Runs single statements up to the first that fails, all in one session, and closes. No sync is
  /// sent, so a pooler can neither lend that session out meanwhile nor keep it afterwards.
  void execute_and_close(std::vector<std::string> statements);
  /// From here on it runs batches of these statements, with Tandem's schema first on the search
  /// path. A pipelined batch is sent whole; otherwise each execution waits for the one before.
  void enter_service(std::span<const Statement* const> statements, bool pipelined);

  void begin(Batch batch);
  /// The next row of what has been received. With none, the batch has either ended or needs a wait
  /// for `awaited_events()` and then `receive()`. A refusal is thrown at the batch's end.
  std::optional<Row> take_row();
  void receive();
  bool is_busy() const { return synced_ < batch_.size(); }
  int descriptor() const;
  /// As for poll(2).
  short awaited_events() const;

  /// Cancels the batch in the database and drops its rows. Blocks, for a few seconds at most.
  void abandon() noexcept;

  bool is_reusable() const;
  /// For an idle connection: whether the database has said goodbye meanwhile.
  bool was_closed() const;

 private:
  struct CloseConnection {
    void operator()(pg_conn* handle) const;
  };

  void prepare(const Statement& statement);
  void send_sql(const char* sql);
  void sync();
  Result await_result();
  void send_more();
  void send(const Execution& execution);
  void flush();
  void on_sync();
  bool drain_for(std::chrono::milliseconds patience);
  void cancel();
  Result checked(pg_result* result);
  [[noreturn]] void give_up(const std::string& cause = "");

  std::unique_ptr<pg_conn, CloseConnection> handle_;
  std::string schema_;
  bool owns_session_ = false;
  std::string step_settings_;  ///< Behind a pooler: SQL that goes first in a step's transaction.
  bool pipelined_ = false;
  Batch batch_;
  std::size_t sent_ = 0;
  std::size_t synced_ = 0;
  bool has_unsent_bytes_ = false;
  std::optional<std::string> refusal_;
  std::vector<const char*> values_;
};

}  // namespace tandem::postgresql
