#pragma once

#include <string_view>
#include <vector>

#include "tandem/spec/redactor.hpp"

// Secrets that any text shows by their form, though Tandem was never told them.
namespace tandem::spec::secrets {

using Span = Redactor::Span;
using Spans = std::vector<Span>;

/// Of `Authorization` and `Cookie`.
void find_header_values(std::string_view text, Spans& spans);
void find_url_passwords(std::string_view text, Spans& spans);

}  // namespace tandem::spec::secrets
