#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text from traces, made fit for a scenario and a terminal.
namespace tandem::traces {

/// One short line of valid UTF-8, without control characters.
std::string printable(std::string_view text);
/// Letters, digits, `_` and `-`, as for a bare key of TOML.
std::string bare_word(std::string_view text);
/// Whether a word or a segment seems to be a value: a number, a key or an address.
bool is_value(std::string_view word);
/// A span's name up to any query string or literal, with `{id}` for values.
std::string without_values(std::string_view name);

/// The host of a URL or of `host:port`, without the user.
std::string_view host_in(std::string_view url);
/// The path of a URL or a template, as a route's. Any framework's parameters come in braces, and
/// unless the path is `templated`, so do segments that seem to be values.
std::string route_path(std::string_view url, bool templated);
std::vector<std::string_view> segments_of(std::string_view path);

}  // namespace tandem::traces
