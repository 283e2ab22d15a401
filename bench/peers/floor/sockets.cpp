#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <thread>
#include <vector>

#include "exchange.hpp"

namespace tandem::floor {
namespace {

/// Sends what is owed, until the socket is full. False once the connection is finished.
bool pay(const Exchange& exchange, Stream& stream, int flags) {
  while (stream.owed != 0) {
    const std::string_view bytes = exchange.output(stream);
    const ssize_t sent = send(stream.socket, bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
    if (sent < 0) return errno == EAGAIN;
    exchange.wrote(stream, static_cast<std::size_t>(sent));
  }
  return !exchange.spent(stream);
}

class EpollLoop {
 public:
  explicit EpollLoop(const Exchange& exchange) : exchange_(exchange) {}

  void run() {
    if (exchange_.listener >= 0) watch(exchange_.listener, EPOLLIN);
    for (std::size_t i = 0; i < exchange_.connections; ++i) adopt(exchange_.connect());
    std::array<epoll_event, 256> events{};
    while (exchange_.goes_on(messages_)) {
      const int count =
          epoll_wait(epoll_, events.data(), events.size(), exchange_.connect ? 100 : -1);
      for (int i = 0; i < count; ++i) handle(events[i].data.fd, events[i].events);
    }
  }

 private:
  void watch(int socket, std::uint32_t events) const {
    epoll_event event{.events = events, .data = {.fd = socket}};
    checked(epoll_ctl(epoll_, EPOLL_CTL_ADD, socket, &event), "epoll_ctl");
  }

  void adopt(int socket) {
    if (socket < 0) return;
    streams_.resize(std::max<std::size_t>(streams_.size(), socket + 1));
    streams_[socket] = exchange_.start(socket);
    pay(exchange_, streams_[socket], MSG_DONTWAIT);
    watch(socket, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET);
  }

  void handle(int socket, std::uint32_t events) {
    if (socket == exchange_.listener) return adopt(accept(socket, nullptr, nullptr));
    Stream& stream = streams_[socket];
    if ((events & EPOLLIN) != 0) drain(stream);
    if ((events & EPOLLRDHUP) == 0 && pay(exchange_, stream, MSG_DONTWAIT)) return;
    close(socket);
    if (exchange_.connect) adopt(exchange_.connect());
  }

  /// A short read has emptied the socket, which saves the call that would say so.
  void drain(Stream& stream) {
    ssize_t size = 0;
    do {
      const int uncopied = stream.message_size > buffer_.size() ? MSG_TRUNC : 0;
      size = recv(stream.socket, buffer_.data(), buffer_.size(), MSG_DONTWAIT | uncopied);
      if (size > 0)
        messages_ += exchange_.take(stream, {buffer_.data(), static_cast<std::size_t>(size)});
    } while (size == std::ssize(buffer_));
  }

  const Exchange& exchange_;
  int epoll_ = checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
  std::vector<Stream> streams_;  ///< By descriptor.
  std::vector<char> buffer_ = std::vector<char>(std::size_t{256} << 10);
  std::uint64_t messages_ = 0;
};

void serve_blocking(const Exchange& exchange, int socket) {
  Stream stream = exchange.start(socket);
  std::array<char, 16 << 10> buffer;  // Left unset, so that only the pages in use count.
  while (pay(exchange, stream, 0)) {
    const ssize_t size = recv(socket, buffer.data(), buffer.size(), 0);
    if (size <= 0) break;
    exchange.take(stream, {buffer.data(), static_cast<std::size_t>(size)});
  }
  close(socket);
}

}  // namespace

void run_on_epoll(const Exchange& exchange) { EpollLoop(exchange).run(); }

void run_on_threads(const Exchange& exchange) {
  while (exchange.goes_on(0)) {
    const int socket = checked(accept(exchange.listener, nullptr, nullptr), "accept");
    std::thread(serve_blocking, std::cref(exchange), socket).detach();
  }
}

}  // namespace tandem::floor
