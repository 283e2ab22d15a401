#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/http/parser.hpp"
#include "tandem/http/writer.hpp"
#include "tandem/net/address.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/tls/engine.hpp"

namespace tandem::commands::verification {

using Clock = std::chrono::steady_clock;

struct Server {
  net::Url url;
  std::vector<net::Address> addresses;
  std::chrono::nanoseconds timeout{};  ///< For connecting, and for each whole reply.
  std::optional<tls::Context> tls;     ///< For https.
};

struct Reply {
  unsigned status = 0;
  std::map<std::string, std::string> fields;  ///< By name, in lower case.
  std::string body;
  bool keep_alive = false;
  std::size_t body_reads = 0;  ///< How many reads of the socket brought a part of the body.
};

/// One connection, over which requests may be pipelined. Failures throw std::runtime_error.
class Conversation {
 public:
  /// Connects, and for https sees the handshake through.
  explicit Conversation(const Server& server);

  /// Queues a request, whose target is below the URL's path. `body` is already framed. It is sent
  /// while replies are read, so that a server that echoes as it reads cannot deadlock.
  void send(http::RequestHead head, std::string_view body = {});
  /// The next final reply.
  Reply receive(bool to_head = false);
  /// Waits until the server closes the connection, with nothing more said.
  void await_close();

 private:
  http::Parser::Event next_event(Clock::time_point deadline);
  /// Moves bytes both ways until some have come. False once the server has closed.
  bool exchange_bytes(Clock::time_point deadline);
  /// The same for the bytes on the wire, which over TLS may leave nothing to read.
  bool exchange_raw_bytes(Clock::time_point deadline);

  const Server& server_;
  net::Descriptor socket_;
  http::Parser parser_{http::Parser::Kind::response, {.body = std::uint64_t{16} << 20}};
  std::optional<tls::Engine> tls_;
  std::string decrypted_;
  std::string unsent_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10);
  std::string_view unread_;
  std::size_t reads_ = 0;
};

}  // namespace tandem::commands::verification
