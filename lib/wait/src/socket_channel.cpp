#include <poll.h>
#include <sys/socket.h>

#include "tandem/net/socket.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::wait {
namespace {

/// The kernel keeps the timeout, so a steady one costs no system call.
void apply_timeout(int socket, int option, Duration wanted, Duration& current) {
  if (wanted <= Duration::zero() || wanted == current) return;
  net::set_io_timeout(socket, option, wanted);
  current = wanted;
}

void throw_unless_interrupted(int error, const char* what) {
  if (error == 0 || error == EINTR) return;
  throw std::system_error(error == EAGAIN ? ETIMEDOUT : error, std::generic_category(), what);
}

}  // namespace

std::string_view SocketChannel::read(Duration timeout) {
  // SO_RCVTIMEO saves a system call but fires up to an eighth late. A short timeout shows in the
  // latency that is measured, so it gets the exact timer that a loop has.
  const bool is_short = timeout < std::chrono::seconds(10);
  if (!is_short) {
    apply_timeout(socket_.get(), SO_RCVTIMEO, timeout, read_timeout_);
  } else if (timeout > Duration::zero()) {
    net::wait_for(socket_.get(), POLLIN, timeout);
  }
  const std::span<char> room = buffer_.prepare();
  const int flags = is_short ? MSG_DONTWAIT : 0;
  while (true) {
    const ssize_t size = ::recv(socket_.get(), room.data(), room.size(), flags);
    if (size >= 0) return buffer_.commit(static_cast<std::size_t>(size));
    throw_unless_interrupted(errno, "read");
  }
}

void SocketChannel::write(net::Outgoing outgoing, Duration timeout) {
  apply_timeout(socket_.get(), SO_SNDTIMEO, timeout, write_timeout_);
  while (!outgoing.empty()) {
    throw_unless_interrupted(net::send_some(socket_.get(), outgoing, timeout > Duration::zero()),
                             "write");
  }
}

void SocketChannel::finish_writing() { ::shutdown(socket_.get(), SHUT_WR); }

}  // namespace tandem::wait
