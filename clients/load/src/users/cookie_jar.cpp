#include "cookie_jar.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "tandem/http/head.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::load {
namespace {

using spec::load_text::cut;

constexpr std::size_t most_cookies = 180;
constexpr std::size_t longest_cookie = 4096;
constexpr std::chrono::seconds longest_cookie_life = std::chrono::days(400);

/// Consumes `least` to `most` digits, which no further digit follows.
std::optional<int> take_digits(std::string_view& text, std::size_t least, std::size_t most) {
  const std::size_t size = std::min(text.find_first_not_of("0123456789"), text.size());
  if (size < least || size > most) return std::nullopt;
  int number = 0;
  std::from_chars(text.begin(), text.begin() + size, number);
  text.remove_prefix(size);
  return number;
}

std::optional<std::array<int, 3>> time_of_day(std::string_view token) {
  std::array<int, 3> parts{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<int> part = take_digits(token, 1, 2);
    if (!part || (i < 2 && !token.starts_with(':'))) return std::nullopt;
    parts[i] = *part;
    if (i < 2) token.remove_prefix(1);
  }
  return parts;
}

std::optional<unsigned> month_of(std::string_view token) {
  constexpr std::string_view names = "janfebmaraprmayjunjulaugsepoctnovdec";
  for (std::size_t i = 0; i < 12; ++i) {
    if (http::equals_ignoring_case(token.substr(0, 3), names.substr(3 * i, 3))) return i + 1;
  }
  return std::nullopt;
}

/// Section 5.1.1, which takes the parts in any order.
std::optional<std::chrono::sys_seconds> parse_cookie_date(std::string_view text) {
  const auto in_token = [](unsigned char c) { return std::isalnum(c) != 0 || c == ':' || c > 126; };
  std::optional<std::array<int, 3>> time;
  std::optional<int> day;
  std::optional<unsigned> month;
  std::optional<int> year;
  while (!text.empty()) {
    std::string_view token(text.begin(), std::ranges::find_if_not(text, in_token));
    text.remove_prefix(std::max<std::size_t>(token.size(), 1));
    const auto fill = [](auto& field, const auto& value) {
      return !field && (field = value).has_value();
    };
    if (fill(time, time_of_day(token)) || (!day && fill(day, take_digits(token, 1, 2)))) continue;
    if (!fill(month, month_of(token))) fill(year, take_digits(token, 2, 4));
  }
  if (!time || !day || !month || !year) return std::nullopt;
  const int full_year = *year + (*year < 70 ? 2000 : *year < 100 ? 1900 : 0);
  const auto date = std::chrono::year(full_year) / std::chrono::month(*month) / *day;
  const auto [hours, minutes, seconds] = *time;
  if (!date.ok() || full_year < 1601 || hours > 23 || minutes > 59 || seconds > 59)
    return std::nullopt;
  return std::chrono::sys_days(date) + std::chrono::seconds((hours * 60 + minutes) * 60 + seconds);
}

std::optional<std::chrono::seconds> parse_max_age(std::string_view text) {
  std::int64_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (end != text.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc()) return text[0] == '-' ? std::chrono::seconds(0) : longest_cookie_life;
  return std::chrono::seconds(seconds);
}

std::string_view without_query(std::string_view target) {
  return target.substr(0, target.find('?'));
}

bool is_within_domain(std::string_view host, std::string_view domain) {
  const bool is_address = host.find_first_not_of("0123456789.") == host.npos;
  // A bare `com` is a public suffix.
  return !is_address && domain.find('.') != domain.npos && host.size() > domain.size() &&
         host.ends_with(domain) && host[host.size() - domain.size() - 1] == '.';
}

}  // namespace

void CookieJar::store(std::string_view field, const Origin& origin, std::string_view target,
                      Instant now) {
  const auto next_item = [&field] {
    const std::string_view item = field.substr(0, field.find(';'));
    field.remove_prefix(std::min(item.size() + 1, field.size()));
    return item;
  };
  const std::string_view first = next_item();
  const auto pair = cut(first, "=");
  if (!pair || pair->first.empty() || first.size() > longest_cookie || !http::is_field_value(first))
    return;
  std::string_view path;
  std::string domain;
  std::optional<std::chrono::seconds> max_age;
  std::optional<std::chrono::seconds> until_date;
  while (!field.empty()) {
    const std::string_view item = spec::load_text::trim(next_item());
    const auto [name, value] = cut(item, "=").value_or(std::pair(item, ""));
    if (http::equals_ignoring_case(name, "Path")) {
      path = value.starts_with('/') ? value : "";
    } else if (http::equals_ignoring_case(name, "Domain") && !value.empty()) {
      domain = spec::text::lower_case(value.substr(value.starts_with('.') ? 1 : 0));
    } else if (http::equals_ignoring_case(name, "Secure")) {
      if (!origin.secure) return;
    } else if (http::equals_ignoring_case(name, "Max-Age")) {
      if (const auto age = parse_max_age(value)) max_age = age;
    } else if (http::equals_ignoring_case(name, "Expires")) {
      if (const auto date = parse_cookie_date(value))
        until_date = *date - std::chrono::floor<std::chrono::seconds>(now);
    }
  }
  if (domain == origin.host) domain.clear();
  if (!domain.empty() && !is_within_domain(origin.host, domain)) return;
  if (path.empty()) {
    path = without_query(target);
    path = path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
  }

  auto place = std::ranges::find_if(cookies_, [&](const Cookie& old) {
    return old.name == pair->first && old.path == path && old.domain == domain;
  });
  if (place == cookies_.end()) {
    place = std::ranges::find_if(cookies_,
                                 [&](const Cookie& old) { return old.path.size() < path.size(); });
    place = cookies_.insert(place, {std::string(pair->first), {}, std::string(path), domain});
  }
  place->value = pair->second;
  const std::optional<std::chrono::seconds> life = max_age ? max_age : until_date;
  place->expires = life ? now + std::clamp(*life, {}, longest_cookie_life) : Instant::max();
  std::erase_if(cookies_, [now](const Cookie& cookie) { return cookie.expires <= now; });
  if (cookies_.size() > most_cookies) cookies_.erase(cookies_.begin());
}

void CookieJar::append_to(std::string& field, std::string_view target, Instant now) const {
  const std::string_view path = without_query(target);
  for (const Cookie& cookie : cookies_) {
    const std::size_t size = cookie.path.size();
    if (cookie.expires <= now || !path.starts_with(cookie.path)) continue;
    if (path.size() > size && !cookie.path.ends_with('/') && path[size] != '/') continue;
    if (!field.empty()) field += "; ";
    ((field += cookie.name) += '=') += cookie.value;
  }
}

}  // namespace tandem::load
