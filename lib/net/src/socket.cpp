#include "tandem/net/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <limits>

namespace tandem::net {
namespace {

void set_switch(int socket, int level, int option, bool on) {
  const int value = on ? 1 : 0;
  ::setsockopt(socket, level, option, &value, sizeof value);
}

}  // namespace

Descriptor open_socket(int family) {
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (socket) set_switch(socket.get(), IPPROTO_TCP, TCP_NODELAY, true);
  return socket;
}

Descriptor listen_on(const std::string& host, std::uint16_t port) {
  const Address address = resolve(host, port).front();
  const std::string what = "cannot listen on " + address.to_string();
  Descriptor socket = open_socket(address.family());  // Accepted sockets inherit TCP_NODELAY.
  set_switch(checked(socket.get(), what.c_str()), SOL_SOCKET, SO_REUSEADDR, true);
  checked(::bind(socket.get(), address.get(), address.size), what.c_str());
  checked(::listen(socket.get(), std::numeric_limits<int>::max()), what.c_str());
  return socket;
}

Address local_address(int socket) {
  Address address;
  checked(::getsockname(socket, reinterpret_cast<sockaddr*>(&address.storage), &address.size),
          "getsockname");
  return address;
}

std::uint16_t free_port() { return local_address(listen_on("127.0.0.1", 0).get()).port(); }

int start_connect(int socket, const Address& address) {
  return ::connect(socket, address.get(), address.size) == 0 ? 0 : errno;
}

int pending_error(int socket) {
  int error = 0;
  socklen_t size = sizeof error;
  return ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

Descriptor connect_to(std::span<const Address> addresses, std::chrono::nanoseconds timeout) {
  int error = EHOSTUNREACH;
  for (const Address& address : addresses) {
    Descriptor socket = open_socket(address.family());
    error = socket ? start_connect(socket.get(), address) : errno;
    if (error == EINPROGRESS) {
      error = wait_for(socket.get(), POLLOUT, timeout) ? pending_error(socket.get()) : ETIMEDOUT;
    }
    if (error == 0) return socket;
  }
  throw std::system_error(error, std::generic_category(), "cannot connect");
}

bool wait_for(int descriptor, short events, std::chrono::nanoseconds timeout) {
  const std::int64_t ns = std::max<std::int64_t>(timeout.count(), 0);
  const timespec limit{.tv_sec = ns / 1'000'000'000, .tv_nsec = ns % 1'000'000'000};
  pollfd wanted{.fd = descriptor, .events = events};
  int ready = 0;
  do {
    ready = ::ppoll(&wanted, 1, &limit, nullptr);
  } while (ready < 0 && errno == EINTR);
  return checked(ready, "poll") > 0;
}

void set_blocking(int descriptor, bool blocking) {
  int non_blocking = blocking ? 0 : 1;
  checked(::ioctl(descriptor, FIONBIO, &non_blocking), "ioctl");
}

void set_corked(int socket, bool corked) { set_switch(socket, IPPROTO_TCP, TCP_CORK, corked); }

void set_io_timeout(int socket, int option, std::chrono::nanoseconds timeout) {
  const std::int64_t us = std::max<std::int64_t>(timeout.count() / 1000, 1);  // 0 is no limit.
  const timeval limit{.tv_sec = us / 1'000'000, .tv_usec = us % 1'000'000};
  checked(::setsockopt(socket, SOL_SOCKET, option, &limit, sizeof limit), "setsockopt");
}

}  // namespace tandem::net
