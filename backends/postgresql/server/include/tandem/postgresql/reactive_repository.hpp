#pragma once

#include "tandem/flux/flux.hpp"
#include "tandem/loop/loop.hpp"
#include "tandem/postgresql/pool.hpp"
#include "tandem/spec/server.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::postgresql {

/// The rows of a batch as a Flux, got in one of three ways. Each first waits for a place in the
/// pool without a thread: threads that waited there could starve the streams that hold the places.
class ReactiveRepository {
 public:
  ReactiveRepository(Pool& pool, spec::Repository way) : pool_(pool), way_(way) {}

  /// Subscribe, request and cancel on `loop`; the signals come there. Without demand nothing more
  /// is read, so the database waits. Fails with DatabaseError.
  flux::Flux<Row> rows(loop::Loop& loop, Batch batch);

 private:
  flux::Flux<Row> without_blocking(loop::Loop& loop, Batch batch, wait::Lease permit);
  flux::Flux<Row> from_cursor(loop::Loop& loop, Batch batch, wait::Lease permit);

  Pool& pool_;
  spec::Repository way_;
  wait::ThreadContext threads_;
};

}  // namespace tandem::postgresql
