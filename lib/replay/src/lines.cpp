#include "lines.hpp"

#include <algorithm>
#include <charconv>
#include <istream>
#include <utility>

#include "builder.hpp"
#include "tandem/spec/reading/text.hpp"
#include "timestamp.hpp"
#include "url.hpp"

namespace tandem::replay {
namespace {

/// `text` as a number, if all of it is one.
std::optional<unsigned> whole_number(std::string_view text, int base) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Undoes nginx's `\x22`, Apache's `\"` and `\t`, and Tomcat's `\u00e9`, each of which is a byte.
std::string_view unescaped(std::string_view text, std::string& buffer) {
  if (text.find('\\') == text.npos) return text;
  constexpr std::string_view letters = "\"\\bfnrtv";
  constexpr std::string_view bytes = "\"\\\b\f\n\r\t\v";
  buffer.clear();
  while (!text.empty()) {
    const std::size_t lead = text.starts_with("\\x") ? 2 : text.starts_with("\\u00") ? 4 : 0;
    const auto code = lead != 0 && text.size() >= lead + 2 ? whole_number(text.substr(lead, 2), 16)
                                                           : std::nullopt;
    const std::size_t letter =
        text.size() > 1 && text[0] == '\\' ? letters.find(text[1]) : text.npos;
    if (code) {
      buffer += static_cast<char>(*code);
      text.remove_prefix(lead + 2);
    } else if (letter != text.npos) {
      buffer += bytes[letter];
      text.remove_prefix(2);
    } else {
      buffer += text[0];
      text.remove_prefix(1);
    }
  }
  return buffer;
}

std::size_t closing_quote(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('"', at)) != text.npos; ++at) {
    const std::size_t backslashes = at - (text.substr(0, at).find_last_not_of('\\') + 1);
    if (backslashes % 2 == 0) return at;
  }
  return text.npos;
}

/// Splits `METHOD TARGET [HTTP/1.1]`.
void split_request_line(std::string_view line, Logged& logged) {
  logged.method = line.substr(0, line.find(' '));
  line.remove_prefix(logged.method.size());
  const std::size_t last = line.rfind(' ');
  if (last != line.npos && line.substr(last).starts_with(" HTTP/")) line = line.substr(0, last);
  logged.url = spec::text::trim(line);
}

/// `... [TIME] "REQUEST" STATUS ...`. What stands before and after differs from format to format.
bool parse_log_line(std::string_view line, Logged& logged, std::string& buffer) {
  const std::size_t close = line.find("] \"");
  const std::size_t open = close == line.npos ? close : line.rfind('[', close);
  if (open == line.npos || line.find('\r') != line.npos) return false;
  const std::string_view stamp = line.substr(open + 1, close - open - 1);
  auto time = parse_log_time(stamp);
  if (!time) time = parse_iso_time(stamp);
  line.remove_prefix(close + 3);
  const std::size_t quote = closing_quote(line);
  if (!time || quote == line.npos || !line.substr(quote).starts_with("\" ")) return false;
  std::string_view status = line.substr(quote + 2);
  status = status.substr(0, status.find(' '));
  const auto code = status.size() == 3 ? whole_number(status, 10) : std::nullopt;
  if (!code && status != "-") return false;
  logged.time = *time;
  logged.status = code.value_or(0);
  split_request_line(unescaped(line.substr(0, quote), buffer), logged);
  // The server refused such a line as it stood, and would get another if it were encoded.
  if (logged.status == 400 && logged.url.find(' ') != line.npos) logged.method = {};
  return true;
}

/// `[METHOD] PATH` or `[METHOD] URL`, perhaps in a spreadsheet's quotes. What follows a space may
/// be another column as well as a part of the path, so such a line is not guessed at.
bool parse_path_line(std::string_view line, Logged& logged) {
  if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) {
    line = line.substr(1, line.size() - 2);
  }
  split_request_line(line, logged);
  if (!is_method(logged.method)) {
    logged.method = "GET";
    logged.url = line;
  }
  return split_url(logged.url) &&
         std::ranges::all_of(logged.url, [](unsigned char byte) { return byte > ' '; });
}

}  // namespace

std::optional<Recording> read_lines(std::string line, std::uint64_t number, std::istream& in,
                                    Writes writes) {
  // The first line cannot decide: it may be a heading, or the end of a line that was cut.
  Builder log(Format::access_log, writes);
  Builder list(Format::paths, writes);
  std::uint64_t log_lines = 0;
  std::uint64_t paths = 0;
  std::uint64_t others = 0;
  std::string buffer;
  do {
    Logged logged{.number = number++};
    const std::string_view text = spec::text::trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    const bool is_logged = parse_log_line(text, logged, buffer);
    const bool is_path = !is_logged && parse_path_line(text, logged);
    ++(is_logged ? log_lines : is_path ? paths : others);
    if (is_logged) {
      log.add(logged);
    } else {
      log.skip(logged.number, "not in the common or combined log format");
    }
    if (is_path) {
      list.add(logged);
    } else {
      list.skip(logged.number, "not a path or a URL without spaces");
    }
  } while (std::getline(in, line));
  if (log_lines > 0 && log_lines >= paths) return std::move(log).finish();
  if (paths > 0 && paths >= others) return std::move(list).finish();
  return std::nullopt;
}

}  // namespace tandem::replay
