#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tandem::load {

/// How a value is written, so that it stays text in its place.
enum class Escape : std::uint8_t {
  none,
  percent,
  json_string,  ///< Between quotes.
  json_value,   ///< Outside them: a number, `true`, `false` or `null` as it is, and else a string.
  xml,
};

/// By the body's Content-Type, or without one by its look. For JSON it gives `json_value`.
Escape escape_for_body(std::string_view content_type, std::string_view body);
/// What holds behind the `literal` text, if `escape` held before it.
Escape escape_behind(std::string_view literal, Escape escape);
void append_escaped(std::string& out, std::string_view value, Escape escape);

}  // namespace tandem::load
