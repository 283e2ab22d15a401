#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/runner/plan.hpp"

// Figures as a sentence gives them: three significant digits, and no exponents.
namespace tandem::runner::words {

/// `0.0123`, `4.40`, `1,310`.
std::string number(double value);
/// `1,024`: every digit.
std::string whole(double value);
std::string whole(std::integral auto value) { return whole(static_cast<double>(value)); }
/// `1,310 requests/s`.
std::string rate(double per_second);
std::string microseconds(double value);
std::string seconds(double value);
/// `0.25%`, `4.1%`, `97%`.
std::string percent(double share);
/// `1 core`, `2 cores`.
std::string count(std::size_t how_many, std::string_view noun);
/// `a, b and c`.
std::string list(const std::vector<std::string>& items);
/// In the metric's unit. A table leaves `requests/s` to its heading.
std::string figure(const Metric& metric, double value, bool in_table = false);
std::string_view first_line(std::string_view text);
/// In characters, for UTF-8.
std::size_t width(std::string_view text);

}  // namespace tandem::runner::words
