#pragma once

#include <string>
#include <string_view>

#include "tandem/spec/reading/document.hpp"
#include "tandem/spec/redactor.hpp"

// Which keys of a scenario hold text that is passed to a server, and in what form.
namespace tandem::spec::document {

/// Knows the secrets in `root` and in the variables that it names. `root` may be full of mistakes.
Redactor redactor_for(const Value& root, const std::filesystem::path& folder);

/// `text` without secrets, as the value of a whole key such as `route.1.headers.Accept`.
std::string shown_value(const Redactor& redactor, std::string_view key, const std::string& text);

Value without_secrets(const Redactor& redactor, Value root);

}  // namespace tandem::spec::document
