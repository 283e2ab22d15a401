#pragma once

#include <cstdint>
#include <string_view>

namespace tandem::http {

/// Why bytes are not a message.
enum class Error : std::uint8_t {
  none,
  bad_start_line,
  bad_version,
  bad_line_ending,
  bad_field,
  bad_host,
  bad_content_length,
  bad_transfer_encoding,
  unknown_transfer_coding,
  bad_chunk,
  head_too_large,
  body_too_large,
  cut_off_head,
  cut_off_body,
};

/// The cause as a phrase: "a malformed chunk".
std::string_view describe(Error error);

/// The status with which a server refuses such a request.
unsigned status_for(Error error);

}  // namespace tandem::http
