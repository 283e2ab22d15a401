#pragma once

#include <optional>

#include "tandem/postgresql/pool.hpp"
#include "tandem/wait/context.hpp"

namespace tandem::postgresql {

/// The rows of one batch, for straight-line code. It holds a connection until the last row, a
/// failure or its destruction.
class Cursor {
 public:
  /// Waits for a place in the pool.
  Cursor(wait::Context& context, Pool& pool, Batch batch)
      : Cursor(context, pool, std::move(batch), context.lease(pool.permits())) {}
  /// Does not wait.
  Cursor(wait::Context& context, Pool& pool, Batch batch, wait::Lease permit)
      : context_(context),
        batch_(std::move(batch)),
        loan_(std::in_place, pool, std::move(permit)) {}

  /// Waits for the next row; none after the last. The first call sends the batch. Throws
  /// DatabaseError.
  std::optional<Row> next();
  /// Runs to the end, and drops the rows.
  void finish();

 private:
  std::optional<Row> fetch();
  void reconnect();

  wait::Context& context_;
  Batch batch_;  ///< Until it is sent.
  std::optional<PooledConnection> loan_;
};

}  // namespace tandem::postgresql
