#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

#include "tandem/http/bytes.hpp"
#include "tandem/http/head.hpp"
#include "tandem/net/transfer.hpp"

namespace tandem::app {

using http::Bytes;

inline constexpr std::string_view plain_text = "text/plain";
inline constexpr std::string_view json_text = "application/json";
inline constexpr std::string_view binary = "application/octet-stream";
inline constexpr std::string_view event_stream = "text/event-stream";

/// A body that is made as it is sent.
struct Produced {
  std::uint64_t length = 0;
  /// At least one byte from `offset` on, without waiting. What is past `length` is dropped.
  std::function<Bytes(std::uint64_t offset)> part_at;
};

/// A body that the kernel takes straight from a file or a mapping of one.
struct Direct {
  net::Outgoing source;  ///< `second` or the file's range.
  std::shared_ptr<const void> owner;
};

struct ReplyHead {
  unsigned status = 200;
  std::string_view content_type = plain_text;  ///< Must be a constant.
  std::string field_lines;

  /// Throws std::invalid_argument where the name or the value would break out of its line.
  void add_header(std::string_view name, std::string_view value);
};

/// A reply whose body needs no waiting. Each model sends it in its own way.
struct Reply {
  ReplyHead head;
  std::variant<Bytes, Produced, Direct> body;
};

/// Thrown or signalled by a handler to answer with this status and message.
class HttpError : public std::runtime_error {
 public:
  HttpError(unsigned status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

/// Whether a reply with this status describes a body, and whether that is sent for this request.
inline bool describes_body(unsigned status) { return status != 204 && status != 304; }
inline bool has_body(const http::Head& request, unsigned status) {
  return describes_body(status) && request.method != "HEAD";
}

Reply text_reply(std::string_view text, unsigned status = 200);

/// The reply to a handler's failure. Only an HttpError's message is shown to the client; any other
/// goes to standard error, up to a hundred of them.
Reply error_reply(const std::exception_ptr& error);

/// For a request that the server has no room for.
Reply shed_reply();

}  // namespace tandem::app
