#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "tandem/data/statement.hpp"

struct pg_conn;

namespace tandem::data {

struct Address {
  std::string connection;  ///< A libpq URL or `key=value` string, which may hold a password.
  std::string schema;      ///< Tandem's own. It is also the name that the sessions go by.
};

/// A libpq connection, for one caller at a time. Its batches never wait: they say what to wait for,
/// so the blocking and the non-blocking repository differ in nothing else. Failures throw
/// DatabaseError.
class Connection {
 public:
  /// Blocks.
  explicit Connection(const Address& address);

  // Before `enter_service`. Each blocks.

  /// Any number of statements.
  void execute(const std::string& sql);
  void prepare(const Statement& statement);

  /// From here on it runs batches. A pipelined batch is sent whole, with a sync after each
  /// execution; otherwise each waits for the one before.
  void enter_service(bool pipelined);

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
  struct Finish {
    void operator()(pg_conn* handle) const;
  };

  void send_more();
  void send(const Execution& execution);
  void flush();
  void on_sync();
  bool drain_for(std::chrono::milliseconds patience);
  void cancel();
  Result checked(pg_result* result);
  [[noreturn]] void give_up(const std::string& cause = "");

  std::unique_ptr<pg_conn, Finish> handle_;
  bool pipelined_ = false;
  Batch batch_;
  std::size_t sent_ = 0;
  std::size_t synced_ = 0;
  bool has_unsent_bytes_ = false;
  std::optional<std::string> refusal_;
  std::vector<const char*> values_;
};

}  // namespace tandem::data
