#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tandem/app/request.hpp"

namespace tandem::app {

/// Whether a segment of a pattern is a `{name}`.
inline bool is_variable(std::string_view segment) {
  return segment.starts_with('{') && segment.ends_with('}');
}

/// Which requests a route takes: a method, a path pattern and header values.
///
/// In a pattern, `{name}` matches any one segment that is not empty, and `**` at the end matches
/// all that is left, or nothing.
class Predicate {
 public:
  /// An empty `method` is any. GET also takes HEAD. Throws std::invalid_argument.
  Predicate(std::string method, std::string_view pattern);

  /// Also needs this header, with exactly this value.
  Predicate with_header(std::string name, std::string value) &&;

  /// This predicate with `outer`'s pattern before its own, and `outer`'s other conditions too.
  Predicate inside(const Predicate& outer) const;

  bool matches_method(std::string_view method) const;
  /// Path and headers.
  bool matches_rest(const Request& request) const;
  /// Sets the variables of a request that matches.
  void bind(Request& request) const;
  /// Adds this predicate's methods to `request.allowed_methods`.
  void offer(Request& request) const;

  /// Without a closing `**`.
  const std::vector<std::string>& segments() const { return segments_; }
  bool matches_below() const { return matches_below_; }

 private:
  std::string method_;
  std::vector<std::string> segments_;
  bool matches_below_ = false;
  std::vector<std::pair<std::string, std::string>> headers_;
};

inline Predicate get(std::string_view pattern) { return {"GET", pattern}; }
inline Predicate post(std::string_view pattern) { return {"POST", pattern}; }
/// Any method.
inline Predicate path(std::string_view pattern) { return {"", pattern}; }

}  // namespace tandem::app
