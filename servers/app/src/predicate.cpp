#include "tandem/app/predicate.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <stdexcept>

namespace tandem::app {

std::string_view Request::variable(std::string_view name) const {
  for (const auto& [key, value] : variables) {
    if (key == name) return value;
  }
  throw std::out_of_range("the route has no {" + std::string(name) + "}");
}

Predicate::Predicate(std::string method, std::string_view pattern) : method_(std::move(method)) {
  // Read as a request's path is, so that both are decoded alike.
  std::string encoded = boost::urls::encode(pattern, boost::urls::pchars + '/');
  boost::replace_all(encoded, "%25", "%");
  http::Target target;
  if (!pattern.starts_with('/') || !http::parse_target(encoded, target)) {
    throw std::invalid_argument("'" + std::string(pattern) + "' is not a path pattern");
  }
  segments_ = std::move(target.segments);
  matches_below_ = !segments_.empty() && segments_.back() == "**";
  if (matches_below_) segments_.pop_back();
}

Predicate Predicate::with_header(std::string name, std::string value) && {
  headers_.emplace_back(std::move(name), std::move(value));
  return std::move(*this);
}

Predicate Predicate::inside(const Predicate& outer) const {
  if (!method_.empty() && !outer.matches_method(method_)) {
    throw std::invalid_argument("a " + method_ + " route is nested under " + outer.method_);
  }
  Predicate both = *this;
  if (method_.empty()) both.method_ = outer.method_;
  both.segments_.insert(both.segments_.begin(), outer.segments_.begin(), outer.segments_.end());
  both.headers_.insert(both.headers_.end(), outer.headers_.begin(), outer.headers_.end());
  return both;
}

bool Predicate::matches_method(std::string_view method) const {
  return method_.empty() || method == method_ || (method == "HEAD" && method_ == "GET");
}

bool Predicate::matches_rest(const Request& request) const {
  const std::vector<std::string>& path = request.target.segments;
  if (matches_below_ ? path.size() < segments_.size() : path.size() != segments_.size()) {
    return false;
  }
  const auto fits = [](const std::string& wanted, const std::string& segment) {
    return is_variable(wanted) ? !segment.empty() : wanted == segment;
  };
  return std::equal(segments_.begin(), segments_.end(), path.begin(), fits) &&
         std::ranges::all_of(headers_, [&](const auto& header) {
           return request.header(header.first) == header.second;
         });
}

void Predicate::bind(Request& request) const {
  request.variables.clear();
  for (std::size_t index = 0; index < segments_.size(); ++index) {
    const std::string_view segment = segments_[index];
    if (!is_variable(segment)) continue;
    request.variables.emplace_back(segment.substr(1, segment.size() - 2),
                                   request.target.segments[index]);
  }
}

void Predicate::offer(Request& request) const {
  std::string& allowed = request.allowed_methods;
  if (allowed.find(method_) != std::string::npos) return;
  if (!allowed.empty()) allowed += ", ";
  allowed += method_ == "GET" ? "GET, HEAD" : method_;
}

}  // namespace tandem::app
