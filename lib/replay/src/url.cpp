#include "url.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "tandem/http/head.hpp"

namespace tandem::replay {

std::optional<UrlParts> split_url(std::string_view text) {
  text = text.substr(0, text.find('#'));
  if (text.starts_with('/')) return UrlParts{{}, text};
  const std::size_t colon = text.find("://");
  const std::string_view scheme = text.substr(0, colon);
  if (colon == text.npos || !(http::equals_ignoring_case(scheme, "http") ||
                              http::equals_ignoring_case(scheme, "https"))) {
    return std::nullopt;
  }
  text.remove_prefix(colon + 3);
  const std::string_view authority = text.substr(0, text.find_first_of("/?"));
  return UrlParts{authority.substr(authority.rfind('@') + 1), text.substr(authority.size())};
}

void append_target(std::string& out, std::string_view target) {
  const auto is_visible = [](unsigned char byte) { return byte > ' ' && byte < 0x7f; };
  if (!target.starts_with('/')) out += '/';
  for (auto at = target.begin(); at != target.end();) {
    const auto other = std::find_if_not(at, target.end(), is_visible);
    out.append(at, other);
    if (other == target.end()) break;
    fmt::format_to(std::back_inserter(out), "%{:02X}", static_cast<unsigned char>(*other));
    at = other + 1;
  }
}

}  // namespace tandem::replay
