#include "tandem/http/route_pattern.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <stdexcept>

namespace tandem::http {

bool parse_written_path(std::string_view path, Target& out) {
  // Read as a request's path is, so that both are decoded alike.
  std::string encoded = boost::urls::encode(path, boost::urls::pchars + '/');
  boost::replace_all(encoded, "%25", "%");
  return path.starts_with('/') && parse_target(encoded, out);
}

RoutePattern::RoutePattern(std::string method_name, std::string_view path)
    : method(std::move(method_name)) {
  Target target;
  if (!parse_written_path(path, target)) {
    throw std::invalid_argument("'" + std::string(path) + "' is not a path pattern");
  }
  segments = std::move(target.segments);
  matches_below = !segments.empty() && segments.back() == "**";
  if (matches_below) segments.pop_back();
}

}  // namespace tandem::http
