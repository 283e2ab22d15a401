#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tandem/http/head.hpp"

// Messages to bytes. Each function appends to `out`.
namespace tandem::http {

struct RequestHead {
  std::string_view method = "GET";
  std::string_view target = "/";
  std::string_view host;  ///< Used unless `fields` has a Host.
  std::span<const Field> fields;
  Framing framing = Framing::none;  ///< Declared unless `fields` declares one.
  std::uint64_t content_length = 0;
  bool keep_alive = true;
};

/// Throws std::invalid_argument where a method, target or field would break out of its place.
void append_request_head(std::string& out, const RequestHead& head);

struct ResponseHead {
  unsigned status = 200;
  std::string_view content_type;
  std::string_view field_lines;  ///< Made with `append_field`.
  Framing framing = Framing::length;
  std::uint64_t content_length = 0;
  bool keep_alive = true;
  unsigned request_version = 11;
};

/// Adds `Server` and `Date`.
void append_response_head(std::string& out, const ResponseHead& head);

/// One header line. Throws std::invalid_argument unless `name` is a token and `value` one line.
void append_field(std::string& out, std::string_view name, std::string_view value);

/// One chunk; nothing for empty `data`, which would end the body.
void append_chunk(std::string& out, std::string_view data);

inline constexpr std::string_view last_chunk = "0\r\n\r\n";
inline constexpr std::string_view continue_response = "HTTP/1.1 100 Continue\r\n\r\n";

std::string_view reason_phrase(unsigned status);

}  // namespace tandem::http
