#include "tandem/runner/words.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tandem::runner::words {

std::string whole(double value) {
  std::string digits = fmt::format("{:.0f}", value);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
    digits.insert(digits.begin() + at, ',');
  }
  return digits;
}

std::string number(double value) {
  if (value <= 0) return "0";
  const double rounded = std::stod(fmt::format("{:.2e}", value));
  if (rounded >= 100) return whole(rounded);
  return fmt::format("{:.{}f}", rounded, 2 - static_cast<int>(std::floor(std::log10(rounded))));
}

std::string rate(double per_second) { return number(per_second) + " requests/s"; }

std::string microseconds(double value) {
  return spec::format_duration(spec::Duration(std::llround(value * 1e3)));
}

std::string seconds(double value) { return microseconds(value * 1e6); }

std::string percent(double share) {
  return share >= 0.0995 ? whole(share * 100) + "%" : fmt::format("{:.2g}%", share * 100);
}

std::string count(std::size_t how_many, std::string_view noun) {
  return fmt::format("{} {}{}", whole(how_many), noun, how_many == 1 ? "" : "s");
}

std::string list(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string figure(const Metric& metric, double value, bool in_table) {
  // clang-format off
  switch (metric.unit) {
    case Metric::Unit::requests_per_s: return in_table ? number(value) : rate(value);
    case Metric::Unit::microseconds: return microseconds(value);
    case Metric::Unit::seconds: return seconds(value);
    case Metric::Unit::bytes: return spec::format_size(value);
    case Metric::Unit::share: return percent(value);
    case Metric::Unit::messages: return whole(value);
    case Metric::Unit::number: break;
  }
  // clang-format on
  return number(value);
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::size_t width(std::string_view text) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace tandem::runner::words
