#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/reading/load_text.hpp"

namespace tandem::spec::text {

using load_text::trim;

std::string lower_case(std::string_view text);
/// The trimmed parts between separators, empty ones too.
std::vector<std::string> split(std::string_view text, char separator);
bool is_word_character(char c);

/// The name of the `${NAME}` that `text` starts with.
std::optional<std::string_view> leading_variable(std::string_view text);
/// `text` with each `${NAME}` replaced, and with `${` for `$${`.
std::string expand_variables(std::string_view text,
                             const std::function<std::string(const std::string&)>& value_of);
/// The names in each `$NAME` and `${NAME...}` that a shell might look up.
std::vector<std::string> shell_variables(std::string_view command);

/// The end of a message about an unknown name: `; the nearest is "pool"`.
std::string nearest_hint(std::string_view name, const std::vector<std::string>& valid);

}  // namespace tandem::spec::text
