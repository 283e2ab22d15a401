#include "escaping.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "tandem/spec/reading/text.hpp"

namespace tandem::load {
namespace {

void append_hex(std::string& out, unsigned char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  (out += digits[byte >> 4]) += digits[byte & 15];
}

/// Copies the runs of plain bytes whole, and has `write` spell each of the others.
void append_runs(std::string& out, std::string_view value, auto is_plain, auto write) {
  for (auto at = value.begin(); at != value.end();) {
    const auto end = std::find_if_not(at, value.end(), is_plain);
    out.append(at, end);
    if (end == value.end()) return;
    write(static_cast<unsigned char>(*end));
    at = end + 1;
  }
}

bool is_unreserved(unsigned char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '.' ||
         c == '_' || c == '~';
}

bool is_json_scalar(std::string_view value) {
  static const RE2 scalar(R"(true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)");
  return RE2::FullMatch({value.data(), value.size()}, scalar);
}

}  // namespace

Escape escape_for_body(std::string_view content_type, std::string_view body) {
  const std::string type = spec::text::lower_case(content_type.substr(0, content_type.find(';')));
  const auto names = [&type](std::string_view word) { return type.find(word) != type.npos; };
  if (names("json")) return Escape::json_value;
  if (names("x-www-form-urlencoded")) return Escape::percent;
  if (names("xml") || names("html")) return Escape::xml;
  if (!type.empty()) return Escape::none;
  const re2::StringPiece start(body.data(), body.size());
  if (RE2::PartialMatch(start, R"(^\s*(\[|\{\s*"))")) return Escape::json_value;
  return RE2::PartialMatch(start, R"(^[\w.%\[\]-]+=)") ? Escape::percent : Escape::none;
}

Escape escape_behind(std::string_view literal, Escape escape) {
  if (escape != Escape::json_string && escape != Escape::json_value) return escape;
  bool is_quoted = escape == Escape::json_string;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    if (literal[at] == '"') is_quoted = !is_quoted;
    if (literal[at] == '\\') ++at;
  }
  return is_quoted ? Escape::json_string : Escape::json_value;
}

void append_escaped(std::string& out, std::string_view value, Escape escape) {
  switch (escape) {
    case Escape::none:
      out += value;
      return;
    case Escape::percent:
      return append_runs(out, value, is_unreserved,
                         [&out](unsigned char c) { append_hex(out += '%', c); });
    case Escape::json_string:
      return append_runs(
          out, value, [](unsigned char c) { return c >= ' ' && c != '"' && c != '\\'; },
          [&out](unsigned char c) {
            if (c < ' ') return append_hex(out += "\\u00", c);
            (out += '\\') += static_cast<char>(c);
          });
    case Escape::json_value:
      if (is_json_scalar(value)) return append_escaped(out, value, Escape::none);
      append_escaped(out += '"', value, Escape::json_string);
      out += '"';
      return;
    case Escape::xml:
      return append_runs(
          out, value,
          [](char c) { return std::string_view("<>&\"'").find(c) == std::string_view::npos; },
          [&out](unsigned char c) {
            append_hex(out += "&#x", c);
            out += ';';
          });
  }
}

}  // namespace tandem::load
