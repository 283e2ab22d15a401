#include "exchange.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tandem/net/limits.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::floor {
namespace {

/// The length of the message that `start` begins, or 0 if more of it is needed to tell.
std::size_t length_of(const std::string& start) {
  const std::size_t blank_line = start.find("\r\n\r\n");
  if (blank_line == std::string::npos) return 0;
  const std::string head = start.substr(0, blank_line + 4);
  if (const char* field = strcasestr(head.c_str(), "\ncontent-length:")) {
    return head.size() + std::strtoull(std::strchr(field, ':') + 1, nullptr, 10);
  }
  if (strcasestr(head.c_str(), "chunked") == nullptr) return head.size();
  const std::size_t last_chunk = start.find("\r\n0\r\n\r\n");
  return last_chunk == std::string::npos ? 0 : last_chunk + 7;
}

}  // namespace

Exchange::Exchange(std::string_view message) : size_(message.size()) {
  while (repeated_.size() < std::size_t{1} << 16) repeated_ += message;
}

std::size_t Exchange::take(Stream& stream, std::string_view bytes) const {
  stream.received += bytes.size();
  if (stream.message_size == 0) {
    stream.message_size = length_of(stream.first_message.append(bytes.substr(0, 4096)));
    if (stream.message_size == 0) return 0;
  }
  const std::size_t messages = stream.received / stream.message_size;
  stream.received %= stream.message_size;
  const bool server = listener >= 0;
  if (server || !single_use) stream.owed += messages * size_;
  if (server && messages != 0) stream.answered = true;
  return messages;
}

std::string reply_with(std::string_view body, bool close) {
  return fmt::format(
      "HTTP/1.1 200 OK\r\nServer: floor\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\n"
      "Content-Type: text/plain\r\nContent-Length: {}\r\n{}\r\n{}",
      body.size(), close ? "Connection: close\r\n" : "", body);
}

std::string reply_with(std::uint64_t body_bytes, bool close) {
  std::string body = "Hello, World!";
  body.resize(body_bytes, 'x');
  return reply_with(body, close);
}

int listen_on(std::uint16_t& port) {
  const int socket = net::listen_on("127.0.0.1", port).release();
  net::set_blocking(socket, true);
  // Where BBR is the default, its pacing of large replies would make the server the limit.
  setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
  port = net::local_address(socket).port();
  return socket;
}

// Not net::connect_to, whose extra calls would slow the floor where each request connects.
int connect_to(std::uint16_t port) {
  const int socket = checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  checked(connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  return socket;
}

void announce(std::string_view scheme, std::uint16_t port) {
  fmt::print("listening on {}://127.0.0.1:{}\n", scheme, port);
  std::fflush(stdout);
}

int run_program(const std::function<void()>& body) {
  try {
    net::raise_open_file_limit();
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}

}  // namespace tandem::floor
