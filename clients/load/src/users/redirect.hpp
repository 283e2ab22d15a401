#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tandem/net/address.hpp"

namespace tandem::load {

inline bool is_redirect(unsigned status) {
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

/// The path and query that `location` leads to from `target`. Nothing unless it is in the origin of
/// `url`, for which `host`, the request's Host header, is another name.
std::optional<std::string> resolve_redirect(std::string_view location, std::string_view target,
                                            const net::Url& url, std::string_view host);

}  // namespace tandem::load
