#include "head_repair.hpp"

#include <algorithm>
#include <boost/beast/http/rfc7230.hpp>
#include <string>
#include <string_view>

#include "tandem/http/head.hpp"

namespace tandem::http {
namespace {

/// Without their ends, with folded lines joined, and with spaces for control bytes.
std::vector<std::string> unfolded_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) break;
    const bool continues = lines.size() > 1 && (line[0] == ' ' || line[0] == '\t');
    std::ranges::replace_if(line, [](char byte) { return !is_field_value({&byte, 1}); }, ' ');
    (continues ? lines.back().append("  ") : lines.emplace_back()) += line;
  }
  return lines;
}

/// The version and the status alone. Empty if there is no status of three digits.
std::string strict_status_line(std::string_view line) {
  constexpr std::string_view name = "HTTP/";
  const std::size_t gap = line.find_first_of(" \t");
  const std::size_t start = line.find_first_not_of(" \t", gap);
  if (start == line.npos || gap < name.size()) return {};
  const std::string_view status =
      line.substr(start, line.find_first_not_of("0123456789", start) - start);
  if (status.size() != 3) return {};
  std::string_view version = line.substr(name.size(), gap - name.size());
  if (version == "2") version = "1.1";  // A recorded reply that is played back as text.
  return std::string(name).append(version).append(" ").append(status).append(" \r\n");
}

}  // namespace

Error repair_response_head(std::vector<char>& raw) {
  namespace lists = boost::beast::http;
  const std::string_view text(raw.data(), raw.size());
  if (text.find('\0') != text.npos) return Error::bad_field;
  const std::vector<std::string> lines = unfolded_lines(text);
  std::string strict = lines.empty() ? "" : strict_status_line(lines[0]);
  if (strict.empty()) return Error::bad_start_line;

  std::string lengths;
  bool is_chunked = false;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const std::size_t colon = line.find(':');
    if (colon == line.npos || line[0] == ' ' || line[0] == '\t') return Error::bad_field;
    const std::string_view name = line.substr(0, colon);
    const std::string_view value = line.substr(colon + 1);
    const auto is = [name](std::string_view known) { return equals_ignoring_case(name, known); };
    if (is("Transfer-Encoding")) {
      is_chunked = is_chunked || lists::token_list(value).exists("chunked");
    } else if (is("Connection") || is("Proxy-Connection")) {
      if (lists::validate_list(lists::opt_token_list(value))) strict.append(line).append("\r\n");
    } else if (is_token(name)) {
      (is("Content-Length") ? lengths : strict).append(line).append("\r\n");
    }
  }
  strict.append(is_chunked ? "Transfer-Encoding: chunked\r\n" : lengths).append("\r\n");
  raw.assign(strict.begin(), strict.end());
  return Error::none;
}

}  // namespace tandem::http
