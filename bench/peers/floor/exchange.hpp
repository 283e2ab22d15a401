#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tandem/net/descriptor.hpp"

// The floor: the least that a program must do to keep HTTP traffic going. Server and generator do
// the same thing: for each whole message that comes in, they send a fixed one out. They look at a
// connection's first message for its length, and from then on only count bytes.
namespace tandem::floor {

/// One connection's count of bytes.
struct Stream {
  int socket = -1;
  std::size_t message_size = 0;  ///< Of what comes in; 0 until it is known.
  std::size_t received = 0;      ///< Of the message that is coming in.
  std::size_t owed = 0;          ///< Bytes yet to send.
  std::size_t sent = 0;          ///< Of the message that is going out.
  bool answered = false;
  std::string first_message;
};

/// What one side sends, and where its connections come from.
class Exchange {
 public:
  explicit Exchange(std::string_view message);

  /// Counts `bytes` in, and owes a message for each that they complete. Returns how many.
  std::size_t take(Stream& stream, std::string_view bytes) const;
  /// A generator's stream starts in debt.
  Stream start(int socket) const { return {.socket = socket, .owed = opening * size_}; }
  std::string_view output(const Stream& stream) const {
    return std::string_view(repeated_).substr(stream.sent, stream.owed);
  }
  void wrote(Stream& stream, std::size_t bytes) const {
    stream.owed -= bytes;
    stream.sent = (stream.sent + bytes) % size_;
  }
  /// Whether the server is done with a connection that carries a single exchange.
  bool spent(const Stream& stream) const {
    return single_use && stream.answered && stream.owed == 0;
  }

  int listener = -1;             ///< The server's.
  std::function<int()> connect;  ///< The generator's; it replaces each connection that ends.
  std::size_t connections = 0;   ///< That the generator keeps.
  std::size_t opening = 0;       ///< Messages sent unprompted on a new connection.
  bool single_use = false;
  /// Told how many messages have come in so far, after each batch. False ends the loop.
  std::function<bool(std::uint64_t)> goes_on = [](std::uint64_t) { return true; };

 private:
  std::size_t size_;
  std::string repeated_;
};

/// The head is as long as a real server's, so that the generators have as much to read.
std::string reply_with(std::string_view body, bool close);
std::string reply_with(std::uint64_t body_bytes, bool close);

void run_on_epoll(const Exchange& exchange);
/// Throws std::system_error where the kernel forbids io_uring or lacks multishot receiving.
void run_on_uring(const Exchange& exchange);
/// For the server only.
void run_on_threads(const Exchange& exchange);

using net::checked;
/// A blocking TCP socket that sends without delay, bound or connected to a loopback port.
int listen_on(std::uint16_t& port);
int connect_to(std::uint16_t port);
/// Prints the line by which the harness finds a server.
void announce(std::string_view scheme, std::uint16_t port);
/// Runs `body` with the limit on open files raised; prints what it throws and returns 2.
int run_program(const std::function<void()>& body);

}  // namespace tandem::floor
