#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tandem::replay {

struct UrlParts {
  std::string_view host;    ///< With its port, and without a user. Empty for a path.
  std::string_view target;  ///< Without a fragment. That of a URL may lack its first slash.
};

/// Nothing unless `text` is a path or an http or https URL. Recorded targets break RFC 3986 in
/// many ways that servers accept, so the characters are not checked.
std::optional<UrlParts> split_url(std::string_view text);

/// Appends it in origin form, with the bytes that a request line cannot hold percent-encoded.
void append_target(std::string& out, std::string_view target);

}  // namespace tandem::replay
