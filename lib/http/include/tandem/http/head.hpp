#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tandem::http {

struct Field {
  std::string_view name;
  std::string_view value;
};

/// How the end of a message's body is found.
enum class Framing : std::uint8_t { none, length, chunked, until_close };

/// A parsed request or response head. Its views point into the parser that made it, and hold
/// until that parser is asked for the next message's head.
struct Head {
  std::string_view method;  ///< Requests only, as is `target`.
  std::string_view target;
  unsigned status = 0;    ///< Responses only.
  unsigned version = 11;  ///< 10 or 11.
  std::vector<Field> fields;
  Framing framing = Framing::none;
  std::uint64_t content_length = 0;  ///< With `Framing::length`.
  bool keep_alive = true;
  bool expects_continue = false;

  /// The first field of that name, in any letter case.
  std::optional<std::string_view> find(std::string_view name) const;
};

bool equals_ignoring_case(std::string_view a, std::string_view b);

/// Whether `text` can be sent as a method or a field's name, or as a field's value.
bool is_token(std::string_view text);
bool is_field_value(std::string_view text);

/// Whether a request with this method may be sent twice.
bool is_idempotent(std::string_view method);

}  // namespace tandem::http
