#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::web {

using Duration = std::chrono::nanoseconds;

struct Header {
  std::string name;
  std::string value;
};

struct Options {
  std::string base_url;         ///< Its path goes before each request's.
  std::vector<Header> headers;  ///< Sent unless the request has one of the same name.
  Duration connect_timeout = std::chrono::seconds(10);
  Duration read_timeout = std::chrono::seconds(30);   ///< For each wait to read or write.
  std::optional<std::size_t> max_connections;         ///< In use at once; further requests queue.
  std::uint64_t max_body = std::uint64_t{256} << 20;  ///< For a body that is gathered whole.
  /// For https: PEM certificates to trust, in place of the system's.
  std::string ca_file;
  /// For https: check neither the server's certificate nor its host name.
  bool insecure = false;
};

struct Request {
  std::string method = "GET";
  std::string path = "/";
  std::vector<Header> headers;
  std::string body;
  std::optional<Duration> read_timeout;
};

struct Response {
  unsigned status = 0;
  std::vector<Header> headers;
  std::string body;

  /// The first header of that name, in any letter case.
  std::optional<std::string_view> header(std::string_view name) const;
};

// A connection that fails or times out is a std::system_error; so is a failure of TLS, in a
// category of tandem/tls/error.hpp. Where a reused connection ends before any byte of the reply, an
// idempotent request is first sent once more, on a new one, unless its body is a Flux.

/// The status was 400 or above.
class StatusError : public std::runtime_error {
 public:
  explicit StatusError(Response response);
  const Response& response() const { return response_; }

 private:
  Response response_;
};

/// The reply was malformed, cut off or too large.
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tandem::web
