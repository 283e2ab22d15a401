#include "connection_thread.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>

#include "tandem/flux/scheduler.hpp"

namespace tandem::messaging::rabbitmq {

ConnectionThread::ConnectionThread(BrokerAddress account)
    : account_(std::move(account)),
      bell_(net::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")) {}

void ConnectionThread::start() { thread_ = std::thread(&ConnectionThread::run, this); }

void ConnectionThread::stop() {
  if (stopping_.exchange(true)) return;
  ::eventfd_write(bell_.get(), 1);
  std::unique_lock lock(mutex_);
  while (!ended_.wait_for(lock, std::chrono::seconds(5), [this] { return !running_; })) {
    if (socket_) ::shutdown(socket_.get(), SHUT_RDWR);
  }
  lock.unlock();
  thread_.join();
}

void ConnectionThread::wake() {
  if (!has_work_.exchange(true) && asleep_) ::eventfd_write(bell_.get(), 1);
}

void ConnectionThread::run() {
  const flux::NonBlockingScope subscribers_must_not_block;
  while (!stopping_) {
    try {
      if (serve()) await_activity();
    } catch (const std::exception&) {
      disconnect(std::current_exception());
    }
  }
  // If this fails, the broker delivers again what it has no acknowledgement for.
  flux::detail::attempt([this] {
    if (!connection_) return;
    on_work(*connection_);
    connection_->close();
  });
  disconnect(std::make_exception_ptr(BrokerError("the binder is closed")));
  const std::lock_guard lock(mutex_);
  running_ = false;
  ended_.notify_one();
}

void ConnectionThread::await_activity() {
  constexpr int heartbeat_check_ms = 1000;
  std::array<pollfd, 2> watched{
      {{bell_.get(), POLLIN}, {connection_ ? connection_->socket() : -1, POLLIN}}};
  asleep_ = true;
  if (!has_work_) ::poll(watched.data(), watched.size(), connection_ ? heartbeat_check_ms : -1);
  asleep_ = false;
  eventfd_t rings = 0;
  if (watched[0].revents != 0) ::eventfd_read(bell_.get(), &rings);
}

bool ConnectionThread::serve() {
  if (has_work_.exchange(false)) {
    if (!connection_) connect();
    on_work(*connection_);
  }
  constexpr int frames_in_a_turn = 256;  // Acknowledgements must not wait behind a flood.
  for (int taken = 0; taken < frames_in_a_turn; ++taken) {
    const auto frame = connection_ ? connection_->next_frame() : std::nullopt;
    if (!frame) return true;
    on_frame(*frame);
  }
  return false;
}

void ConnectionThread::connect() {
  connection_.emplace(account_);
  {
    const std::lock_guard lock(mutex_);
    socket_.reset(::fcntl(connection_->socket(), F_DUPFD_CLOEXEC, 0));
  }
  on_connected(*connection_);
}

void ConnectionThread::disconnect(const flux::Error& error) {
  connection_.reset();
  {
    const std::lock_guard lock(mutex_);
    socket_.reset();
  }
  on_lost(error);
}

}  // namespace tandem::messaging::rabbitmq
