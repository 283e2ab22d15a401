#include "timestamp.hpp"

#include <algorithm>
#include <array>

namespace tandem::replay {
namespace {

using std::chrono::nanoseconds;

/// Takes a timestamp's fields from left to right. After a mismatch, `finish` gives nothing.
class TimeFields {
 public:
  explicit TimeFields(std::string_view text) : rest_(text) {}

  int number(int digits) {
    int value = 0;
    while (digits-- > 0) value = value * 10 + digit();
    return value;
  }

  void expect(char sign) { valid_ = take(sign) && valid_; }

  int month_name() {
    static constexpr std::array<std::string_view, 12> names = {
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const std::string_view name = rest_.substr(0, 3);
    rest_.remove_prefix(name.size());
    return static_cast<int>(std::ranges::find(names, name) - names.begin()) + 1;
  }

  /// Reads the time of day and the zone, which end the text.
  std::optional<nanoseconds> finish(int year, int month, int day) {
    const std::chrono::year_month_day date{std::chrono::year(year),
                                           std::chrono::month(static_cast<unsigned>(month)),
                                           std::chrono::day(static_cast<unsigned>(day))};
    const nanoseconds time = time_of_day();
    const nanoseconds offset = zone();
    if (!valid_ || !rest_.empty() || !date.ok() || year < 1970 || year > 2200) return std::nullopt;
    return std::chrono::sys_days(date).time_since_epoch() + time - offset;
  }

 private:
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  int digit() {
    valid_ = valid_ && at_digit();
    if (!at_digit()) return 0;
    const int value = rest_[0] - '0';
    rest_.remove_prefix(1);
    return value;
  }

  bool take(char sign) {
    const bool found = rest_.starts_with(sign);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  nanoseconds time_of_day() {
    const int hour = number(2);
    expect(':');
    const int minute = number(2);
    expect(':');
    const int second = number(2);
    valid_ = valid_ && hour < 24 && minute < 60 && second <= 60;
    nanoseconds time = std::chrono::seconds(hour * 3600 + minute * 60 + second);
    if (take('.')) {
      for (nanoseconds unit(100'000'000); at_digit(); unit /= 10) time += digit() * unit;
    }
    return time;
  }

  nanoseconds zone() {
    take(' ');
    if (rest_.empty() || take('Z')) return {};
    const bool west = take('-');
    if (!west) expect('+');
    const int hours = number(2);
    take(':');
    const std::chrono::minutes offset(hours * 60 + number(2));
    return west ? -offset : offset;
  }

  std::string_view rest_;
  bool valid_ = true;
};

}  // namespace

std::optional<nanoseconds> parse_log_time(std::string_view text) {
  TimeFields fields(text);
  const int day = fields.number(2);
  fields.expect('/');
  const int month = fields.month_name();
  fields.expect('/');
  const int year = fields.number(4);
  fields.expect(':');
  return fields.finish(year, month, day);
}

std::optional<nanoseconds> parse_iso_time(std::string_view text) {
  TimeFields fields(text);
  const int year = fields.number(4);
  fields.expect('-');
  const int month = fields.number(2);
  fields.expect('-');
  const int day = fields.number(2);
  fields.expect('T');
  return fields.finish(year, month, day);
}

}  // namespace tandem::replay
