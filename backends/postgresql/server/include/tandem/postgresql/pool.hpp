#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "tandem/postgresql/connection.hpp"
#include "tandem/wait/semaphore.hpp"

namespace tandem::postgresql {

/// The connections that all of a server's threads, fibers and loops share. Thread-safe.
class Pool {
 public:
  struct Settings {
    Address address;
    std::size_t size = 1;
    bool pipelined = false;
    std::vector<const Statement*> statements;  ///< They must outlive the pool.
  };

  /// Opens every connection, so that none is opened under load and bad SQL is found at once.
  /// `permits` has `settings.size` units. `off_loop` runs what has to block.
  Pool(Settings settings, wait::Semaphore& permits, flux::Scheduler& off_loop);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// Waits for the loans that are still out.
  ~Pool();

  /// Their places reconnect if they are lent again.
  void close_idle();

  wait::Semaphore& permits() { return permits_; }
  flux::Scheduler& off_loop() { return off_loop_; }

 private:
  friend class PooledConnection;

  struct IdleConnection {
    std::unique_ptr<Connection> connection;
    flux::TimePoint since;
  };

  std::unique_ptr<Connection> open() const;
  std::unique_ptr<Connection> lend();
  void take_back(std::unique_ptr<Connection> connection, wait::Lease permit);

  Settings settings_;
  wait::Semaphore& permits_;
  flux::Scheduler& off_loop_;
  std::mutex mutex_;
  std::condition_variable all_back_;
  std::vector<IdleConnection> idle_;
  std::size_t loans_ = 0;
};

/// One place in the pool, until it is destroyed. That never waits: a batch that is still running is
/// cancelled off the loop, and the place is free once it has ended.
class PooledConnection {
 public:
  PooledConnection(Pool& pool, wait::Lease permit);
  PooledConnection(const PooledConnection&) = delete;
  PooledConnection& operator=(const PooledConnection&) = delete;
  ~PooledConnection();

  /// Null where this place's connection was lost, until `reconnect`.
  Connection* connection() const { return connection_.get(); }
  /// Blocks, so it is for another thread. Returns the failure, if any.
  flux::Error reconnect() noexcept;

 private:
  struct CancelTask;

  Pool& pool_;
  wait::Lease permit_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace tandem::postgresql
