#pragma once

#include <algorithm>

#include "tandem/http/target.hpp"

namespace tandem::http {

/// Whether a segment of a pattern is a `{name}`.
inline bool is_variable(std::string_view segment) {
  return segment.starts_with('{') && segment.ends_with('}');
}

/// As `parse_target`, for a path as a person writes it: braces and the like need no encoding.
bool parse_written_path(std::string_view path, Target& out);

/// A route's method and path. In the path, `{name}` matches any one segment that is not empty, and
/// `**` at the end matches all that is left, or nothing.
struct RoutePattern {
  /// An empty method is any. GET also takes HEAD. Throws std::invalid_argument.
  RoutePattern(std::string method_name, std::string_view path);

  bool matches_method(std::string_view asked) const {
    return method.empty() || asked == method || (asked == "HEAD" && method == "GET");
  }

  bool matches_path(const Target& target) const {
    const std::vector<std::string>& path = target.segments;
    const auto fits = [](const std::string& wanted, const std::string& segment) {
      return is_variable(wanted) ? !segment.empty() : wanted == segment;
    };
    return (matches_below ? path.size() >= segments.size() : path.size() == segments.size()) &&
           std::equal(segments.begin(), segments.end(), path.begin(), fits);
  }

  std::string method;
  std::vector<std::string> segments;  ///< Without a closing `**`.
  bool matches_below = false;
};

}  // namespace tandem::http
