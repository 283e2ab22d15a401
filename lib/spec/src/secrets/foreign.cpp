#include "foreign.hpp"

#include <algorithm>

#include "harmless.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::secrets {
namespace {

void note_if_secret(std::string_view text, Span span, Spans& spans) {
  const std::string_view value = text.substr(span.begin, span.end - span.begin);
  if (!is_harmless("password", value, {})) spans.push_back(span);
}

bool is_quote(char c) { return c == '"' || c == '\''; }

/// The value after the header name at `name`. It ends with its line, or with the quotes that are
/// around it (JSON) or around the whole header (a command line).
Span header_value(std::string_view text, Span name) {
  const auto skip = [&](std::size_t from, std::string_view characters) {
    return std::min(text.find_first_not_of(characters, from), text.size());
  };
  const std::size_t colon = skip(name.end, "\"' \t");
  if (colon == text.size() || (text[colon] != ':' && text[colon] != '=')) return {colon, colon};
  std::size_t begin = skip(colon + 1, " \t");
  char quote = '\n';
  if (name.begin > 0 && is_quote(text[name.begin - 1]) && !is_quote(text[name.end])) {
    quote = text[name.begin - 1];
  } else if (begin < text.size() && is_quote(text[begin])) {
    quote = text[begin++];
  }
  std::size_t end = begin;
  while (end < text.size() && text[end] != '\r' && text[end] != '\n' &&
         (text[end] != quote || text[end - 1] == '\\')) {
    ++end;
  }
  return {begin, end};
}

}  // namespace

void find_header_values(std::string_view text, Spans& spans) {
  const std::string lower = text::lower_case(text);
  for (const std::string_view name : {"authorization", "cookie"}) {
    for (std::size_t at = lower.find(name); at != lower.npos; at = lower.find(name, at)) {
      const Span value = header_value(text, {at, at + name.size()});
      note_if_secret(text, value, spans);
      at = value.end;
    }
  }
}

void find_url_passwords(std::string_view text, Spans& spans) {
  constexpr std::size_t longest_authority = 1024;
  for (std::size_t at = text.find("://"); at != text.npos; at = text.find("://", at)) {
    at += 3;
    std::string_view url = text.substr(at, longest_authority);
    url = url.substr(0, url.find_first_of(" \t\r\n"));
    const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
    const std::size_t colon = authority.find(':');
    if (colon == url.npos || url.starts_with('[')) continue;
    // People paste passwords that hold an unescaped `/`. Only a port rules that out.
    const std::string_view rest = authority.substr(colon + 1);
    const bool port =
        rest == "{port}" || (!rest.empty() && rest.find_first_not_of("0123456789") == url.npos);
    const std::size_t end = (port || authority.find('@') != url.npos ? authority : url).rfind('@');
    if (end != url.npos && end > colon) note_if_secret(text, {at + colon + 1, at + end}, spans);
  }
}

}  // namespace tandem::spec::secrets
