#include "forms.hpp"

#include <algorithm>
#include <utility>

#include "escapes.hpp"
#include "harmless.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::secrets {
namespace {

/// Removes from `text` all up to the first of `ends`, and returns it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

bool is_host_and_port(std::string_view authority) {
  const std::string plain = replace_placeholders(authority, "0");
  const std::size_t colon = plain.starts_with('[') ? plain.find("]:") + 1 : plain.find(':');
  if (plain.ends_with(']') || colon == plain.npos) return plain.find_first_of("= ") == plain.npos;
  return plain.size() - colon <= 6 &&
         plain.find_first_not_of("0123456789", colon + 1) == plain.npos;
}

/// The length of the scheme and its `://`, as in `jdbc:driver://`. Zero where there is none.
std::size_t scheme_length(std::string_view text) {
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzHTPS0123456789+:");
  const bool found = end != text.npos && end > 1 && text.substr(end - 1).starts_with("://");
  return found ? end + 2 : 0;
}

}  // namespace

void Scanner::note(std::string_view part, bool is_named) {
  const auto begin = static_cast<std::size_t>(part.data() - text_.data());
  if (!part.empty()) findings.push_back({begin, begin + part.size(), std::string(part), is_named});
}

void Scanner::note_implied(std::string secret, bool is_named) {
  findings.push_back({.value = std::move(secret), .is_named = is_named});
}

void Scanner::value(std::string_view name, std::string_view value) {
  if (is_harmless(name, value, names_)) return;
  const bool is_named = names_secret(name);
  // The bound on its length is also one on URLs within URLs.
  const bool is_url =
      scheme_length(value) != 0 && value.size() <= 2048 && value.find(' ') == value.npos;
  if (is_named || !is_url) return note(value, is_named);
  url(value);
}

void Scanner::pair(std::string_view pair) {
  const std::size_t equals = pair.find('=');
  const std::string_view name = pair.substr(0, equals);
  // Base64 ends in `=` too.
  const bool has_value = equals != pair.npos && pair.find_first_not_of('=', equals) != pair.npos;
  if (has_value && is_plain_name(name)) return value(name, pair.substr(equals + 1));
  if (equals + 1 != pair.size() || !is_plain_name(name)) value("", pair);
}

void Scanner::pairs(std::string_view list) {
  for (const std::string_view item : load_text::split_list(list, '&')) pair(item);
}

void Scanner::header(std::string_view line) {
  const auto halves = load_text::cut(line, ":");
  if (!halves) return note(line, false);
  const auto [name, given] = *halves;
  if (is_harmless_header(name, given)) return;
  const auto names_variable = [this](std::string_view cookie) {
    return is_harmless("cookie", cookie.substr(cookie.find('=') + 1), names_) &&
           !cookie.ends_with('=');
  };
  if (text::lower_case(name) == "cookie" &&
      std::ranges::all_of(load_text::split_list(given, ';'), names_variable)) {
    return;
  }
  const std::size_t before = findings.size();
  value(name, given);
  if (findings.size() == before || !text::lower_case(given).starts_with("basic ")) return;
  const std::string credentials = from_base64(text::trim(given.substr(6)));
  Scanner decoded(credentials, names_);
  decoded.user_info(credentials);
  for (Finding& found : decoded.findings) note_implied(std::move(found.value), found.is_named);
}

void Scanner::target(std::string_view target) {
  for (std::string_view segment : load_text::split_list(take_until(target, "?#"), '/')) {
    const std::string_view plain = take_until(segment, ";");
    if (plain.find('=') != plain.npos) {
      pair(plain);
    } else if (!is_ordinary(plain)) {
      note(plain, false);
    }
    for (const std::string_view parameter : load_text::split_list(segment, ';')) pair(parameter);
  }
  if (!target.empty()) pairs(target.substr(1));
}

void Scanner::user_info(std::string_view info) {
  std::string_view password = info;
  const std::string_view user = take_until(password, ":");
  if (!password.empty()) password.remove_prefix(1);
  const std::size_t before = findings.size();
  if (!is_harmless("", user, names_)) note(user, password.empty());
  value("password", password);
  if (findings.size() == before) return;
  note_implied(to_base64(unescaped(user).text + ':' + unescaped(password).text), true);
}

void Scanner::url(std::string_view url) {
  url.remove_prefix(scheme_length(url));
  const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  std::size_t at = authority.rfind('@');
  // People paste passwords that hold an unescaped `/`. Only a port rules that out.
  if (at == url.npos && !is_host_and_port(authority)) at = url.rfind('@');
  if (at != url.npos) {
    user_info(url.substr(0, at));
    url.remove_prefix(at + 1);
  }
  if (const std::string_view host = take_until(url, "/?#;"); !is_host_and_port(host)) {
    note(host, false);
  }
  target(url);
}

void Scanner::json(std::string_view body) {
  constexpr std::string_view punctuation = "{}[],: \t\r\n\"";
  std::string_view key;
  for (std::size_t at = 0; at < body.size();) {
    if (const std::size_t length = placeholder_length(body.substr(at))) {
      at += length;
    } else if (body[at] == '"') {
      std::size_t end = ++at;
      while (end < body.size() && body[end] != '"') end += body[end] == '\\' ? 2U : 1U;
      const std::string_view string = body.substr(at, end - at);
      at = std::min(body.find_first_not_of(" \t\r\n", end + 1), body.size());
      const bool is_key = body.substr(at).starts_with(':');
      if (is_key) key = string;
      if (!is_key || !is_plain_name(key)) value(is_key ? "" : key, string);
    } else {
      const std::string_view bare = body.substr(at, body.find_first_of(punctuation, at) - at);
      at += std::max<std::size_t>(bare.size(), 1);
      value(key, bare);
      if (!bare.empty() && body.substr(at).starts_with(':')) key = bare;
    }
  }
}

void Scanner::body(std::string_view body) {
  body = text::trim(body);
  if (body.starts_with('{') || body.starts_with('[')) return json(body);
  if (body.find_first_of(" \t\r\n") == body.npos) return pairs(body);
  value("", body);
}

void Scanner::route(std::string_view route) {
  route = text::trim(route);
  const std::size_t start = route.starts_with('/') ? 0 : route.find(" /");
  if (start == route.npos) return note(route, false);
  route = text::trim(route.substr(start));
  target(take_until(route, " "));
  if (!text::trim(route).starts_with('@')) body(route);
}

void Scanner::sql(std::string_view statement) {
  const bool has_secret = names_secret(statement);
  bool is_literal = false;
  for (const std::string_view part : load_text::split_list(statement, '\'')) {
    if (std::exchange(is_literal, !is_literal)) value(has_secret ? "password" : "", part);
  }
}

std::vector<Finding> find_secrets(Form form, std::string_view text, const PublicNames& names) {
  Scanner scanner(text, names);
  switch (form) {
    case Form::header:
      scanner.header(text);
      break;
    case Form::target:
      scanner.target(text);
      break;
    case Form::url:
      scanner.url(text);
      break;
    case Form::body:
      scanner.body(text);
      break;
    case Form::route:
      scanner.route(text);
      break;
    case Form::command:
      scanner.command(text, true);
      break;
    case Form::sql:
      scanner.sql(text);
      break;
    case Form::value:
      scanner.value("", text);
      break;
    case Form::password:
      scanner.value("password", text);
      break;
  }
  return std::move(scanner.findings);
}

}  // namespace tandem::spec::secrets
