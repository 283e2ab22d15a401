#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct pg_result;

namespace tandem::postgresql {

/// SQL that every connection of a pool checks as it opens, and prepares if it owns its session.
struct Statement {
  std::string name;
  std::string sql;
  std::size_t parameters = 0;
  bool is_step = false;  ///< The user's, so it needs the search path and may run for long.
};

/// One run of a statement, in a transaction of its own.
struct Execution {
  const Statement* statement = nullptr;
  std::vector<std::string> parameters;
};

/// At least one execution. They run in order on one connection, and give one sequence of rows.
using Batch = std::vector<Execution>;

struct ClearResult {
  void operator()(pg_result* result) const;
};
using Result = std::unique_ptr<pg_result, ClearResult>;

/// Owns its values, and may pass between threads.
class Row {
 public:
  explicit Row(Result result) : result_(std::move(result)) {}

  /// Empty for NULL.
  std::string_view text(int column) const;
  std::int64_t number(int column) const;

 private:
  Result result_;
};

/// The database refused a statement. No message of this library holds a password.
struct DatabaseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A connection could not be opened, or was lost.
struct Unavailable : DatabaseError {
  using DatabaseError::DatabaseError;
};

}  // namespace tandem::postgresql
