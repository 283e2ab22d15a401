#include "tandem/spec/reading/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <numeric>

namespace tandem::spec::text {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// An abbreviation, such as `conns`, is nearer to its word than its length suggests.
double unlikeness(std::string_view typed, std::string_view valid) {
  const auto longer = static_cast<double>(std::max(typed.size(), valid.size()));
  const auto shorter = static_cast<double>(std::min(typed.size(), valid.size()));
  const auto distance = static_cast<double>(edit_distance(typed, valid));
  return (distance - (longer - shorter) / 2) / (longer + 1);
}

}  // namespace

std::string lower_case(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::vector<std::string> split(std::string_view text, char separator) {
  const std::vector<std::string_view> parts = load_text::split_list(text, separator);
  return {parts.begin(), parts.end()};
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

std::optional<std::string_view> leading_variable(std::string_view text) {
  if (!text.starts_with("${")) return std::nullopt;
  std::size_t end = 2;
  while (end < text.size() && is_word_character(text[end])) ++end;
  if (end == 2 || end == text.size() || text[end] != '}') return std::nullopt;
  return text.substr(2, end - 2);
}

std::string expand_variables(std::string_view text,
                             const std::function<std::string(const std::string&)>& value_of) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("$${")) {
      result += "${";
      text.remove_prefix(3);
    } else if (const auto name = leading_variable(text)) {
      result += value_of(std::string(*name));
      text.remove_prefix(name->size() + 3);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

std::vector<std::string> shell_variables(std::string_view command) {
  std::vector<std::string> names;
  for (std::size_t at = command.find('$'); at != command.npos; at = command.find('$')) {
    command.remove_prefix(at + (command.substr(at).starts_with("${") ? 2 : 1));
    names.emplace_back(command.begin(), std::ranges::find_if_not(command, is_word_character));
  }
  return names;
}

std::string nearest_hint(std::string_view name, const std::vector<std::string>& valid) {
  constexpr std::size_t compared = 64;
  if (valid.empty()) return "; there is none";
  const std::string typed = lower_case(name.substr(0, compared));
  const auto nearest = std::ranges::min_element(valid, {}, [&](std::string_view candidate) {
    return unlikeness(typed, lower_case(candidate.substr(0, compared)));
  });
  return "; the nearest is \"" + *nearest + '"';
}

}  // namespace tandem::spec::text
