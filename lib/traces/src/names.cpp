#include "names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tandem/spec/error.hpp"
#include "tandem/spec/load_request.hpp"

namespace tandem::traces {
namespace {

constexpr std::size_t longest_name = 80;
constexpr std::size_t most_segments = 12;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }
bool is_bare(char c) { return is_digit(c) || is_letter(c) || c == '_' || c == '-'; }

std::string_view before_any(std::string_view text, std::string_view stops) {
  return text.substr(0, text.find_first_of(stops));
}

std::string_view after_scheme(std::string_view url) {
  const std::size_t at = url.find("://");
  return at < url.find_first_of("/?#") ? url.substr(at + 3) : url;
}

/// `{id:[0-9]+}`, `:id`, `<int:id>` and `[id]` are all `{id}`.
std::string parameter_in(std::string_view segment) {
  if (segment.starts_with('<')) segment.remove_prefix(segment.find(':') + 1);
  const auto first = std::ranges::find_if(segment, is_bare);
  const std::string name(first, std::find_if_not(first, segment.end(), is_bare));
  std::string parameter = '{' + name.substr(0, longest_name) + '}';
  try {
    if (!name.empty() && spec::split_variables(parameter).size() == 1) return parameter;
  } catch (const spec::UsageError&) {  // NOLINT(bugprone-empty-catch): the load has this name too.
  }
  return "{id}";
}

std::string encoded_segment(std::string_view segment) {
  std::string text;
  for (const char c : segment.substr(0, longest_name)) {
    if (static_cast<unsigned char>(c) > 127) {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    } else {
      text += is_bare(c) || c == '.' ? c : '-';
    }
  }
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::size_t size = std::min(text.size(), longest_name);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  std::string line;
  for (std::size_t at = 0; at < size; ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    const bool is_c1 = c == 0xc2 && at + 1 < size && (text[at + 1] & 0xe0) == 0x80;
    line += c < ' ' || c == 127 || is_c1 ? ' ' : text[at];
    if (is_c1) ++at;
  }
  return line;
}

std::string bare_word(std::string_view text) {
  std::string word(text.substr(0, longest_name));
  std::ranges::replace_if(word, std::not_fn(is_bare), '-');
  return word;
}

bool is_value(std::string_view word) {
  const auto digits = std::ranges::count_if(word, is_digit);
  if (digits > 0 && std::ranges::none_of(word, is_letter)) return true;
  const bool is_code = word.size() >= 8 && std::ranges::all_of(word, is_bare) &&
                       std::ranges::none_of(word, is_lower);
  const bool is_key = word.size() >= 16 && word.find('.') == word.npos;
  return digits >= 3 || (digits > 0 && (is_code || is_key)) ||
         word.find_first_of("@%=") != word.npos;
}

std::string without_values(std::string_view name) {
  name = before_any(name, "?#'=");
  std::string text;
  while (!name.empty() && text.size() <= longest_name) {
    const std::string_view word = before_any(name, " /");
    text.append(is_value(word) ? "{id}" : word).append(name.substr(word.size(), 1));
    name.remove_prefix(std::min(word.size() + 1, name.size()));
  }
  return printable(text);
}

std::string_view host_in(std::string_view url) {
  const std::string_view authority = before_any(after_scheme(url), "/?#");
  return before_any(authority.substr(authority.rfind('@') + 1), ":");
}

std::vector<std::string_view> segments_of(std::string_view path) {
  std::vector<std::string_view> segments;
  while (!path.empty()) {
    const std::string_view segment = before_any(path, "/");
    if (segment.find_first_not_of('.') != segment.npos) segments.push_back(segment);
    path.remove_prefix(std::min(segment.size() + 1, path.size()));
  }
  return segments;
}

std::string route_path(std::string_view url, bool templated) {
  if (!templated) {
    url = before_any(after_scheme(url), "?#");
    url.remove_prefix(std::min(url.find('/'), url.size()));
  }
  std::vector<std::string_view> segments = segments_of(before_any(url, templated ? "#" : ";"));
  segments.resize(std::min(segments.size(), most_segments));
  std::string path;
  for (const std::string_view whole : segments) {
    const std::string_view segment = before_any(whole, "?");
    const std::size_t open = segment.starts_with(':') ? 0 : segment.find_first_of("{<[(*");
    if (open != segment.npos) {
      path += '/' + (templated ? parameter_in(segment.substr(open)) : "{id}");
      continue;
    }
    if (segment.find_first_not_of('.') != segment.npos) {
      path += '/' + (!templated && is_value(segment) ? "{id}" : encoded_segment(segment));
    }
    if (segment != whole) break;
  }
  return path.empty() ? "/" : path;
}

}  // namespace tandem::traces
