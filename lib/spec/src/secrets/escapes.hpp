#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::spec::secrets {

/// A text that was made from another, and where each of its bytes came from.
struct Decoded {
  std::string text;
  std::vector<std::size_t> begins;
  std::vector<std::size_t> ends;

  void append(std::string_view bytes, std::size_t begin, std::size_t end);
};

bool may_hold_escapes(std::string_view text);
/// Undoes one layer of `%2F`, `\"`, `\u00e9`, `\xC3`, `&amp;` and `&#39;`.
Decoded unescaped(std::string_view text);

/// `+` may stand for a space, so texts are compared with spaces for both.
std::string with_spaces(std::string_view text);
/// UTF-8 as a program spells it that took its bytes for Latin-1.
std::string read_as_latin1(std::string_view text);

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);

}  // namespace tandem::spec::secrets
