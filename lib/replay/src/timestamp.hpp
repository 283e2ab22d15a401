#pragma once

#include <chrono>
#include <optional>
#include <string_view>

// Both give the time since 1970 in UTC, and nothing for other text or a year beyond 2200.
namespace tandem::replay {

/// `04/Jan/2027:16:48:00 +0100`
std::optional<std::chrono::nanoseconds> parse_log_time(std::string_view text);
/// `2027-01-04T16:48:00.25+01:00`. Without a zone it is in UTC.
std::optional<std::chrono::nanoseconds> parse_iso_time(std::string_view text);

}  // namespace tandem::replay
