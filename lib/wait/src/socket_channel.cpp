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
  apply_timeout(socket_.get(), SO_RCVTIMEO, timeout, read_timeout_);
  const std::span<char> room = buffer_.prepare();
  const int flags = timeout > Duration::zero() ? 0 : MSG_DONTWAIT;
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
