#pragma once

#include <limits>

#include "tandem/http/parser.hpp"
#include "tandem/net/address.hpp"
#include "tandem/web/message.hpp"

// Requests to bytes and bytes to responses, for all three clients.
namespace tandem::web {

/// With `chunked`, the head alone: the caller sends the body.
std::string encode(const Options& options, const net::Url& base, const Request& request,
                   bool chunked);

/// Throws StatusError for a status of 400 or above.
Response successful(Response response);

/// Reads the responses of one connection. Each `read_` call says whether it has what was asked
/// for; if not, `feed` it and call again. Failures throw ProtocolError.
class ResponseReader {
 public:
  static constexpr std::size_t whole = std::numeric_limits<std::size_t>::max();

  void expect(const Request& request, std::uint64_t max_body);
  /// `bytes` must hold until more are needed. None: the server has closed.
  void feed(std::string_view bytes);

  bool read_head(Response& response);
  /// Appends to `body` until it has `at_least` bytes or the response has ended.
  bool read_body(std::string& body, std::size_t at_least);

  bool has_ended() const { return has_ended_; }
  bool is_reusable() const;
  /// Whether a failure now may only mean that the server had closed this kept connection, so that
  /// the request is safe to send again on a new one.
  bool may_be_stale() const { return is_repeatable_ && was_used_ && !has_heard_; }

 private:
  http::Parser::Event next_event();

  http::Parser parser_{http::Parser::Kind::response};
  std::string_view input_;
  std::uint64_t max_body_ = 0;
  bool is_head_request_ = false;
  bool is_repeatable_ = false;
  bool was_used_ = false;
  bool has_heard_ = false;
  bool has_ended_ = false;
  bool is_closed_ = false;
};

}  // namespace tandem::web
