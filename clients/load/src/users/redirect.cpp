#include "redirect.hpp"

#include <algorithm>
#include <stdexcept>

#include "../request_mix.hpp"
#include "tandem/http/head.hpp"
#include "tandem/spec/reading/load_text.hpp"

// A Location is often no valid URI, and browsers follow it all the same. So no strict parser reads
// it.
namespace tandem::load {
namespace {

bool has_same_origin(const net::Url& one, const net::Url& other) {
  return one.secure == other.secure && one.port == other.port &&
         http::equals_ignoring_case(one.host, other.host);
}

std::string without_dot_segments(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  std::string result;
  bool ends_in_dots = false;
  for (const std::string_view segment : spec::load_text::split_list(path.substr(1), '/')) {
    ends_in_dots = segment == "." || segment == "..";
    if (segment == "..") result.erase(std::min(result.rfind('/'), result.size()));
    if (!ends_in_dots) (result += '/') += segment;
  }
  if (ends_in_dots) result += '/';
  return result += target.substr(path.size());
}

}  // namespace

std::optional<std::string> resolve_redirect(std::string_view location, std::string_view target,
                                            const net::Url& url, std::string_view host) {
  std::string next = escape_target(location.substr(0, location.find('#')));
  const std::string scheme = url.secure ? "https:" : "http:";
  if (next.starts_with("//")) next.insert(0, scheme);
  const std::string_view path = target.substr(0, target.find('?'));
  if (const std::size_t colon = next.find(':'); colon < next.find_first_of("/?")) {
    if (next.compare(colon, 3, "://") != 0) return std::nullopt;
    try {
      const net::Url named = net::parse_url(next);
      if (!has_same_origin(named, url) &&
          !has_same_origin(named, net::parse_url(scheme + "//" + std::string(host))))
        return std::nullopt;
      next = named.target;
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
  } else if (next.empty()) {
    next = target;
  } else if (!next.starts_with('/')) {
    next.insert(0, next.starts_with('?') ? path : path.substr(0, path.rfind('/') + 1));
  }
  return without_dot_segments(next);
}

}  // namespace tandem::load
