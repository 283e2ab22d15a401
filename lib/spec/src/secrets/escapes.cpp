#include "escapes.hpp"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <iterator>
#include <optional>
#include <utility>

namespace tandem::spec::secrets {
namespace {

namespace base64 = boost::beast::detail::base64;

struct Escape {
  std::size_t length = 0;
  std::string bytes;
};

std::optional<unsigned> number_at(std::string_view text, std::size_t at, std::size_t digits,
                                  int base = 16) {
  if (digits == 0 || text.size() < at + digits) return std::nullopt;
  unsigned number = 0;
  const char* const end = text.data() + at + digits;
  if (std::from_chars(text.data() + at, end, number, base).ptr != end) return std::nullopt;
  return number;
}

std::string utf8_of(unsigned code_point) {
  std::string bytes;
  boost::locale::utf::utf_traits<char>::encode(code_point, std::back_inserter(bytes));
  return bytes;
}

std::optional<Escape> backslash_escape(std::string_view text) {
  if (const auto unit = number_at(text, 2, 4); unit && text[1] == 'u') {
    const auto low = text.substr(6).starts_with("\\u") ? number_at(text, 8, 4) : std::nullopt;
    if (*unit >> 10 != 0x36 || !low) return Escape{6, utf8_of(*unit)};
    return Escape{12, utf8_of(0x10000 + ((*unit & 0x3ff) << 10) + (*low & 0x3ff))};
  }
  if (const auto byte = number_at(text, 2, 2); byte && text[1] == 'x') {
    return Escape{4, {static_cast<char>(*byte)}};
  }
  constexpr std::string_view written = "\"'\\/nrtbf";
  constexpr std::string_view meant = "\"'\\/\n\r\t\b\f";
  const std::size_t which = text.size() < 2 ? written.npos : written.find(text[1]);
  return which == written.npos ? std::nullopt : std::optional(Escape{2, {meant[which]}});
}

std::optional<Escape> entity_escape(std::string_view text) {
  static constexpr std::pair<std::string_view, char> named[] = {
      {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}};
  for (const auto& [entity, letter] : named) {
    if (text.starts_with(entity)) return Escape{entity.size(), {letter}};
  }
  const std::size_t end = text.substr(0, 9).find(';');
  if (!text.starts_with("&#") || end == text.npos) return std::nullopt;
  const auto code = text[2] == 'x' ? number_at(text, 3, end - 3) : number_at(text, 2, end - 2, 10);
  return code ? std::optional(Escape{end + 1, utf8_of(*code)}) : std::nullopt;
}

std::optional<Escape> leading_escape(std::string_view text) {
  if (text.front() == '\\') return backslash_escape(text);
  if (text.front() == '&') return entity_escape(text);
  const auto byte = text.front() == '%' ? number_at(text, 1, 2) : std::nullopt;
  return byte ? std::optional(Escape{3, {static_cast<char>(*byte)}}) : std::nullopt;
}

}  // namespace

void Decoded::append(std::string_view bytes, std::size_t begin, std::size_t end) {
  text += bytes;
  begins.resize(text.size(), begin);
  ends.resize(text.size(), end);
}

bool may_hold_escapes(std::string_view text) { return text.find_first_of("%\\&") != text.npos; }

Decoded unescaped(std::string_view text) {
  Decoded result;
  for (std::size_t at = 0; at < text.size(); at = result.ends.back()) {
    const Escape escape = leading_escape(text.substr(at)).value_or(Escape{1, {text[at]}});
    result.append(escape.bytes, at, at + escape.length);
  }
  return result;
}

std::string with_spaces(std::string_view text) {
  std::string result(text);
  std::ranges::replace(result, '+', ' ');
  return result;
}

std::string read_as_latin1(std::string_view text) {
  std::string result;
  for (const char byte : text) result += utf8_of(static_cast<unsigned char>(byte));
  return result;
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

}  // namespace tandem::spec::secrets
