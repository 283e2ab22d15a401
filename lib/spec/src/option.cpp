#include "tandem/spec/option.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::spec {

bool parse_flag(std::string_view text) {
  static constexpr std::array<std::string_view, 2> truth_values = {"false", "true"};
  return parse_choice(text, truth_values) == 1;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (http::equals_ignoring_case(text, names[index])) return index;
  }
  throw UsageError(
      fmt::format("{} is not one of {}", quoted_if_plain(text), fmt::join(names, ", ")));
}

std::string list_choices(std::span<const std::string_view> names, std::string_view note) {
  std::string list = std::string(names.front()).append(note);
  for (std::size_t i = 1; i < names.size(); ++i) {
    list.append(i + 1 < names.size() ? ", " : " or ").append(names[i]);
  }
  return list;
}

std::uint64_t parse_count_between(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const std::uint64_t count = parse_count(text);
  if (count < least || count > most) {
    throw UsageError(fmt::format("'{}' is not between {} and {}", text, least, most));
  }
  return count;
}

}  // namespace tandem::spec
