#include "tandem/app/predicate.hpp"

#include <algorithm>
#include <stdexcept>

namespace tandem::app {

std::string_view Request::variable(std::string_view name) const {
  for (const auto& [key, value] : variables) {
    if (key == name) return value;
  }
  throw std::out_of_range("the route has no {" + std::string(name) + "}");
}

Predicate Predicate::with_header(std::string name, std::string value) && {
  headers_.emplace_back(std::move(name), std::move(value));
  return std::move(*this);
}

Predicate Predicate::inside(const Predicate& outer) const {
  if (!method.empty() && !outer.matches_method(method)) {
    throw std::invalid_argument("a " + method + " route is nested under " + outer.method);
  }
  Predicate both = *this;
  if (method.empty()) both.method = outer.method;
  both.segments.insert(both.segments.begin(), outer.segments.begin(), outer.segments.end());
  both.headers_.insert(both.headers_.end(), outer.headers_.begin(), outer.headers_.end());
  return both;
}

bool Predicate::matches_rest(const Request& request) const {
  return matches_path(request.target) && std::ranges::all_of(headers_, [&](const auto& header) {
           return request.header(header.first) == header.second;
         });
}

void Predicate::bind(Request& request) const {
  request.variables.clear();
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const std::string_view segment = segments[index];
    if (!http::is_variable(segment)) continue;
    request.variables.emplace_back(segment.substr(1, segment.size() - 2),
                                   request.target.segments[index]);
  }
}

void Predicate::offer(Request& request) const {
  std::string& allowed = request.allowed_methods;
  if (allowed.find(method) != std::string::npos) return;
  if (!allowed.empty()) allowed += ", ";
  allowed += method == "GET" ? "GET, HEAD" : method;
}

}  // namespace tandem::app
