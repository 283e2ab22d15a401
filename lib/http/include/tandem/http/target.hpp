#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::http {

/// A request's target, taken apart and percent-decoded once, so that routing and authorisation
/// cannot read one path in two ways.
struct Target {
  struct Parameter {
    std::string name;
    std::string value;
  };

  std::vector<std::string> segments;  ///< None for `/`; `/a/` is "a", "".
  std::vector<Parameter> query;

  std::optional<std::string_view> parameter(std::string_view name) const;
};

/// Reads origin or absolute form into `out`. False for anything else, and for a path with a `.` or
/// `..` segment, or with an encoded slash or NUL.
bool parse_target(std::string_view text, Target& out);

}  // namespace tandem::http
