#pragma once

#include <vector>

#include "tandem/http/error.hpp"
#include "tandem/http/head.hpp"

namespace tandem::http {

// Beast parses heads only: its parser serves one message, and leaves chunk extensions unbounded.
// With framing apart, Parser can skip a repeated head, which favours all models alike.
//
// Each parses one whole head, up to its empty line, into `head`, whose views point into `raw`.

Error parse_request_head(const std::vector<char>& raw, Head& head);

/// Rewrites `raw` if it is irregular: see `repair_response_head`.
Error parse_response_head(std::vector<char>& raw, Head& head);

}  // namespace tandem::http
