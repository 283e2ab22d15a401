#include "tandem/postgresql/pool.hpp"

#include <new>

namespace tandem::postgresql {

Pool::Pool(Settings settings, wait::Semaphore& permits, flux::Scheduler& off_loop)
    : settings_(std::move(settings)), permits_(permits), off_loop_(off_loop) {
  idle_.reserve(settings_.size);
  while (idle_.size() < settings_.size) idle_.push_back({open(), std::chrono::steady_clock::now()});
}

Pool::~Pool() {
  std::unique_lock lock(mutex_);
  all_back_.wait(lock, [this] { return loans_ == 0; });
}

void Pool::close_idle() {
  const std::lock_guard lock(mutex_);
  idle_.clear();
}

std::unique_ptr<Connection> Pool::open() const {
  auto connection = std::make_unique<Connection>(settings_.address);
  connection->enter_service(settings_.statements, settings_.pipelined);
  return connection;
}

std::unique_ptr<Connection> Pool::lend() {
  // Checking costs a system call, which a connection that was in use a moment ago is spared.
  constexpr std::chrono::milliseconds trusted_for{100};
  std::unique_lock lock(mutex_);
  ++loans_;
  if (idle_.empty()) return nullptr;
  IdleConnection idle = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const bool is_trusted = std::chrono::steady_clock::now() - idle.since < trusted_for;
  return is_trusted || !idle.connection->was_closed() ? std::move(idle.connection) : nullptr;
}

void Pool::take_back(std::unique_ptr<Connection> connection, wait::Lease permit) {
  if (connection && connection->is_reusable()) {
    const std::lock_guard lock(mutex_);
    idle_.push_back({std::move(connection), std::chrono::steady_clock::now()});
  }
  connection.reset();
  permit.release();
  const std::lock_guard lock(mutex_);
  if (--loans_ == 0) all_back_.notify_all();
}

/// Owns itself.
struct PooledConnection::CancelTask final : flux::Task {
  explicit CancelTask(PooledConnection& loan)
      : pool(loan.pool_),
        permit(std::move(loan.permit_)),
        connection(std::move(loan.connection_)) {}

  void run() noexcept override {
    connection->abandon();
    reject(nullptr);
  }
  void reject(flux::Error) noexcept override {
    pool.take_back(std::move(connection), std::move(permit));
    delete this;
  }

  Pool& pool;
  wait::Lease permit;
  std::unique_ptr<Connection> connection;
};

PooledConnection::PooledConnection(Pool& pool, wait::Lease permit)
    : pool_(pool), permit_(std::move(permit)), connection_(pool.lend()) {}

flux::Error PooledConnection::reconnect() noexcept {
  try {
    connection_ = pool_.open();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

PooledConnection::~PooledConnection() {
  const bool is_busy = connection_ && connection_->is_busy();
  if (auto* abandonment = is_busy ? new (std::nothrow) CancelTask(*this) : nullptr) {
    pool_.off_loop().post(*abandonment);
  } else {
    pool_.take_back(std::move(connection_), std::move(permit_));
  }
}

}  // namespace tandem::postgresql
