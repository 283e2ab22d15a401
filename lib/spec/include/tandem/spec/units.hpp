#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// Quantities as users type them. Each parser throws UsageError, quoting the text and saying what
// it expected; the caller adds where the text came from.
namespace tandem::spec {

using Duration = std::chrono::nanoseconds;

/// Where a value was typed. A bare duration is seconds on the command line, an error in a file.
enum class Source { command_line, file };

/// `250us`, `100 ms`, `1.5s`, `2m`, `1h`.
Duration parse_duration(std::string_view text, Source source);
/// A whole number: `10000`, `10k`, `1.5M`.
std::uint64_t parse_count(std::string_view text);
/// So many a second, whole or not: `0.5`, `5k`, `5k/s`.
double parse_rate(std::string_view text);
/// Bytes: `512`, `4KiB`, `1MB`.
std::uint64_t parse_size(std::string_view text);
/// A part of one: `10%` or `0.1`. A bare number above 1 is refused as ambiguous.
double parse_share(std::string_view text);

/// Three significant digits, for people: `1.25 ms`, `4.00 KiB`.
std::string format_duration(Duration duration);
std::string format_size(double bytes);

}  // namespace tandem::spec
