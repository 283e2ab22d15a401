#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tandem/app/request.hpp"
#include "tandem/http/route_pattern.hpp"

namespace tandem::app {

/// Which requests a route takes: a method, a path pattern and header values.
class Predicate : public http::RoutePattern {
 public:
  using RoutePattern::RoutePattern;

  /// Also needs this header, with exactly this value.
  Predicate with_header(std::string name, std::string value) &&;

  /// This predicate with `outer`'s pattern before its own, and `outer`'s other conditions too.
  Predicate inside(const Predicate& outer) const;

  /// Path and headers.
  bool matches_rest(const Request& request) const;
  /// Sets the variables of a request that matches.
  void bind(Request& request) const;
  /// Adds this predicate's methods to `request.allowed_methods`.
  void offer(Request& request) const;

 private:
  std::vector<std::pair<std::string, std::string>> headers_;
};

inline Predicate get(std::string_view pattern) { return {"GET", pattern}; }
inline Predicate post(std::string_view pattern) { return {"POST", pattern}; }
/// Any method.
inline Predicate path(std::string_view pattern) { return {"", pattern}; }

}  // namespace tandem::app
