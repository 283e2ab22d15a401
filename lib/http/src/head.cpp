#include "tandem/http/head.hpp"

#include <algorithm>
#include <array>

namespace tandem::http {

std::optional<std::string_view> Head::find(std::string_view name) const {
  for (const Field& field : fields) {
    if (equals_ignoring_case(field.name, name)) return field.value;
  }
  return std::nullopt;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  // Beast's iequals reads one byte past the end in Boost 1.81.
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

bool is_token(std::string_view text) {
  constexpr std::string_view delimiters = "\"(),/:;<=>?@[\\]{}";
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char byte) {
    return byte > ' ' && byte < 0x7f &&
           delimiters.find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

bool is_field_value(std::string_view text) {
  return std::ranges::all_of(
      text, [](unsigned char byte) { return byte == '\t' || (byte >= ' ' && byte != 0x7f); });
}

bool is_idempotent(std::string_view method) {
  constexpr std::array<std::string_view, 10> methods = {
      "GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE", "QUERY", "PROPFIND", "REPORT", "SEARCH"};
  return std::ranges::find(methods, method) != methods.end();
}

}  // namespace tandem::http
