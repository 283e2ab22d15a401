#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/units.hpp"

namespace tandem::spec {

/// One setting, described once for the command line and for scenario files.
struct Option {
  /// Parses and stores one value, or throws UsageError. A flag is given "true" or "false".
  using Setter = std::function<void(std::string_view text, Source source)>;

  std::string name;        ///< `idle-timeout`; a file spells it with `_`.
  std::string value_name;  ///< `DURATION` in the help. Empty for a flag.
  std::string help;
  Setter set;
  char letter = '\0';       ///< The short form, if any.
  bool repeatable = false;  ///< `set` is called for each value, in order.
};

using Options = std::vector<Option>;

bool parse_flag(std::string_view text);
/// The position of `text` among `names`.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names);
/// For the help: `a, b or c`, where `note` follows the first of two or more.
std::string list_choices(std::span<const std::string_view> names, std::string_view note = "");
std::uint64_t parse_count_between(std::string_view text, std::uint64_t least, std::uint64_t most);

/// One column of a table, without its empty cells.
std::vector<std::string_view> names_in(const auto& rows, auto column) {
  std::vector<std::string_view> names;
  for (const auto& row : rows) {
    if (!(row.*column).empty()) names.push_back(row.*column);
  }
  return names;
}

// Setters for the common kinds. `field` may be an optional, and must outlive the setter.

inline Option::Setter set_flag(auto& field) {
  return [&field](std::string_view text, Source) { field = parse_flag(text); };
}
inline Option::Setter set_text(auto& field) {
  return [&field](std::string_view text, Source) { field = std::string(text); };
}
inline Option::Setter set_choice(std::string& field, std::vector<std::string_view> names) {
  return [&field, names = std::move(names)](std::string_view text, Source) {
    field = names[parse_choice(text, names)];
  };
}
inline Option::Setter set_duration(auto& field) {
  return [&field](std::string_view text, Source from) { field = parse_duration(text, from); };
}
inline Option::Setter set_size(auto& field) {
  return [&field](std::string_view text, Source) { field = parse_size(text); };
}
inline Option::Setter set_share(auto& field) {
  return [&field](std::string_view text, Source) { field = parse_share(text); };
}
inline Option::Setter set_count(auto& field, std::uint64_t least, std::uint64_t most) {
  return [&field, least, most](std::string_view text, Source) {
    field = parse_count_between(text, least, most);
  };
}

}  // namespace tandem::spec
