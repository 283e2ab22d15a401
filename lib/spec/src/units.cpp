#include "tandem/spec/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "tandem/spec/error.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::spec {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

/// A number and what follows it, with no spaces.
class Quantity {
 public:
  Quantity(std::string_view text, std::string_view expected) : text_(text), expected_(expected) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number_);
    if (error != std::errc{} || !std::isfinite(number_)) refuse();
    if (number_ < 0) refuse("is negative");
    unit_.assign(end, text.data() + text.size());
    for (const char* space : {" ", "\t", "\u00a0", "\u202f"}) boost::erase_all(unit_, space);
    if (unit_.starts_with(',')) refuse("has a comma, which could mark decimals or thousands");
  }

  std::string& unit() { return unit_; }
  double number() const { return number_; }

  /// The number times its unit, which may be in any letter case.
  double in(std::initializer_list<Unit> units) const {
    const auto* unit = std::ranges::find(units, boost::to_lower_copy(unit_), &Unit::name);
    if (unit == units.end()) refuse();
    if (number_ * unit->factor > 4e18) refuse("is too large");
    return number_ * unit->factor;
  }

  double in_thousands() const {
    if (unit_ == "m") refuse("could be thousandths or millions; write M for millions");
    return in({{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}});
  }

  std::uint64_t whole(double value) const {
    if (std::abs(value - std::round(value)) > 1e-6) refuse("is not a whole number");
    return static_cast<std::uint64_t>(std::llround(value));
  }

  [[noreturn]] void refuse(std::string_view why = "is not understood") const {
    throw UsageError(fmt::format("{} {}: expected {}", quoted_if_plain(text_), why, expected_));
  }

 private:
  std::string_view text_;
  std::string_view expected_;
  double number_ = 0;
  std::string unit_;
};

std::string three_digits(double value, std::initializer_list<Unit> ascending) {
  const Unit* unit = ascending.begin();
  while (unit + 1 != ascending.end() && std::abs(value) >= unit[1].factor * 0.9995) ++unit;
  value /= unit->factor;
  const double size = std::abs(value);
  const int decimals = unit->factor == 1 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, unit->name);
}

}  // namespace

Duration parse_duration(std::string_view text, Source source) {
  Quantity quantity(text, "a duration such as 250us, 100ms, 1.5s or 2m");
  if (quantity.unit().empty() && source == Source::file) quantity.refuse("needs a unit");
  const double ns = quantity.in({{"", 1e9},
                                 {"ns", 1},
                                 {"us", 1e3},
                                 {"\u00b5s", 1e3},
                                 {"\u03bcs", 1e3},
                                 {"ms", 1e6},
                                 {"s", 1e9},
                                 {"sec", 1e9},
                                 {"m", 60e9},
                                 {"min", 60e9},
                                 {"h", 3600e9}});
  // Far enough from the clock's end that sums of durations cannot overflow.
  if (ns > 366 * 24 * 3600e9) quantity.refuse("is more than a year");
  return Duration(std::llround(ns));
}

std::uint64_t parse_count(std::string_view text) {
  std::uint64_t exact = 0;  // Seeds need all 64 bits, which a double cannot hold.
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
  if (error == std::errc{} && end == text.data() + text.size()) return exact;
  const Quantity quantity(text, "a count such as 100 or 10k");
  return quantity.whole(quantity.in_thousands());
}

double parse_rate(std::string_view text) {
  Quantity quantity(text, "a rate per second such as 500 or 5k");
  std::string& unit = quantity.unit();
  if (unit.ends_with("/s") || unit.ends_with("/S")) unit.resize(unit.size() - 2);
  return quantity.in_thousands();
}

std::uint64_t parse_size(std::string_view text) {
  const Quantity quantity(text, "a size such as 512, 4KiB or 1MB");
  const double bytes = quantity.in({{"", 1},
                                    {"b", 1},
                                    {"kb", 1e3},
                                    {"mb", 1e6},
                                    {"gb", 1e9},
                                    {"kib", 0x1p10},
                                    {"mib", 0x1p20},
                                    {"gib", 0x1p30}});
  return quantity.whole(bytes == quantity.number() ? bytes : std::round(bytes));
}

double parse_share(std::string_view text) {
  Quantity quantity(text, "a share such as 10% or 0.1");
  if (quantity.unit().empty() && quantity.number() == 1) {
    quantity.refuse("could be 1% or 100%, so write one of those");
  }
  if (quantity.unit().empty() && quantity.number() > 1) quantity.refuse("needs a % sign");
  const double share = quantity.number() / (quantity.unit() == "%" ? 100 : 1);
  if (quantity.in({{"", 1}, {"%", 0.01}}) > 1) quantity.refuse("is more than 100%");
  return share;
}

std::string format_duration(Duration duration) {
  return three_digits(static_cast<double>(duration.count()),
                      {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

std::string format_size(double bytes) {
  return three_digits(bytes, {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
}

}  // namespace tandem::spec
