#include "tandem/spec/redactor.hpp"

#include <algorithm>

#include "text.hpp"

namespace tandem::spec {
namespace {

struct SecretSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};
using SecretSpans = std::vector<SecretSpan>;

/// `${TOKEN}`, `Bearer ${TOKEN}` and `id=${TOKEN}` say where a secret is, and give none away.
bool only_names_variable(std::string_view value) {
  const auto word = std::ranges::find_if_not(value, text::is_word_character);
  if (word != value.end() && (*word == ' ' || *word == '=')) value = {word + 1, value.end()};
  const auto name = text::leading_variable(value);
  return name && name->size() + 3 == value.size();
}

void note_secret(std::string_view text, SecretSpan span, SecretSpans& spans) {
  const std::string_view value = text.substr(span.begin, span.end - span.begin);
  if (!value.empty() && !only_names_variable(value)) spans.push_back(span);
}

bool is_quote(char c) { return c == '"' || c == '\''; }

/// The value after the header name at `name`. It ends with its line, or with the quotes that are
/// around it (JSON) or around the whole header (a command line).
SecretSpan header_value(std::string_view text, SecretSpan name) {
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

void find_header_values(std::string_view text, SecretSpans& spans) {
  const std::string lower = text::lower_case(text);
  for (const std::string_view name : {"authorization", "cookie"}) {
    for (std::size_t at = lower.find(name); at != lower.npos; at = lower.find(name, at)) {
      const SecretSpan value = header_value(text, {at, at + name.size()});
      note_secret(text, value, spans);
      at = value.end;
    }
  }
}

void find_url_passwords(std::string_view text, SecretSpans& spans) {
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
    if (end != url.npos && end > colon) note_secret(text, {at + colon + 1, at + end}, spans);
  }
}

void find_known(std::string_view text, const std::set<std::string>& secrets, SecretSpans& spans) {
  constexpr std::size_t distinctive = 4;
  for (const std::string& secret : secrets) {
    for (std::size_t at = text.find(secret); at != text.npos; at = text.find(secret, at)) {
      const std::size_t end = at + secret.size();
      const bool whole_word = (at == 0 || !text::is_word_character(text[at - 1])) &&
                              (end == text.size() || !text::is_word_character(text[end]));
      const bool found = whole_word || secret.size() >= distinctive;
      if (found) spans.push_back({at, end});
      at = found ? end : at + 1;
    }
  }
}

std::string masked(std::string_view text, SecretSpans spans) {
  std::ranges::sort(spans, {}, &SecretSpan::begin);
  std::string result;
  std::size_t done = 0;
  for (const SecretSpan span : spans) {
    if (span.begin >= done) result.append(text.substr(done, span.begin - done)) += Redactor::mask;
    done = std::max(done, span.end);
  }
  return result.append(text.substr(done));
}

}  // namespace

void Redactor::add(std::string_view secret) {
  for (std::string& line : text::split(secret, '\n')) {
    if (!line.empty()) secrets_.insert(std::move(line));
  }
}

void Redactor::learn(std::string_view text) {
  // A server may log the token or one cookie alone. Short parts, like `lang=en`, are no secrets.
  constexpr std::size_t shortest_part = 8;
  SecretSpans spans;
  find_header_values(text, spans);
  find_url_passwords(text, spans);
  for (const SecretSpan span : spans) {
    const std::string_view value = text.substr(span.begin, span.end - span.begin);
    add(value);
    for (std::string_view part : text::split(value, ';')) {
      part.remove_prefix(part.find_first_of(" =") + 1);
      if (part.size() >= shortest_part) add(part);
    }
  }
}

std::string Redactor::operator()(std::string_view text) const {
  SecretSpans spans;
  find_header_values(text, spans);
  find_url_passwords(text, spans);
  find_known(text, secrets_, spans);
  return masked(text, std::move(spans));
}

std::string Redactor::prose(std::string_view text) const {
  SecretSpans spans;
  find_url_passwords(text, spans);
  find_known(text, secrets_, spans);
  return masked(text, std::move(spans));
}

}  // namespace tandem::spec
