#pragma once

#include <exception>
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

  /// `streams_body`: the request's body is made as it is sent, so it cannot be sent again.
  void expect(const Request& request, std::uint64_t max_body, bool streams_body = false);
  /// `bytes` must hold until more are needed. None: the server has closed.
  void feed(std::string_view bytes);

  bool read_head(Response& response);
  /// Appends to `body` until it has `at_least` bytes or the response has ended.
  bool read_body(std::string& body, std::size_t at_least);

  bool has_ended() const { return has_ended_; }
  bool is_reusable() const;
  /// What to tell the caller after `failure` in writing or reading. Null: send the request again,
  /// on a new connection. That is for an idempotent request whose reused connection ended before
  /// any byte of the reply, so it happens at most once.
  std::exception_ptr final_error(std::exception_ptr failure) const;

 private:
  http::Parser::Event next_event();

  http::Parser parser_{http::Parser::Kind::response};
  std::string_view input_;
  std::uint64_t max_body_ = 0;
  bool is_head_request_ = false;
  bool is_idempotent_ = false;
  bool streams_body_ = false;
  bool was_used_ = false;
  bool has_heard_ = false;
  bool has_ended_ = false;
  bool is_closed_ = false;
};

}  // namespace tandem::web
