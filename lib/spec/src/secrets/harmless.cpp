#include "harmless.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <vector>

#include "escapes.hpp"
#include "tandem/spec/reading/text.hpp"
#include "tandem/spec/server.hpp"

namespace tandem::spec::secrets {
namespace {

// Each list has a space before and after every word.

constexpr std::string_view common_words =
    " true false yes no on off null none auto default all any asc desc json xml html text plain "
    "csv gzip br identity http https http2 tcp localhost debug info warn warning error trace quiet "
    "dev development prod production staging test release local fast slow small medium large sync "
    "async run start serve server exec compose up build main app api env sudo nice nohup taskset "
    "numactl time java node python python3 ruby bundle rails puma uvicorn gunicorn runserver npm "
    "dotnet docker nginx daemon foreground hello world ping pong example foo bar basic bearer ";

/// Harmless alone, but not as `admin:admin`.
constexpr std::string_view account_names = " admin demo guest postgres root tandem user ";

/// Their values are harmless if they are ordinary words.
constexpr std::string_view setting_names =
    " port host hostname bind listen address addr mode model level profile profiles active env "
    "environment format sort order fields lang language locale charset encoding type class engine "
    "runtime binder repository loop workers threads pool count limit offset page size delay "
    "timeout version m jar cp classpath module bin network ";

constexpr std::string_view descriptive_headers =
    " accept accept-charset accept-encoding accept-language cache-control connection "
    "content-encoding content-language content-length content-type expect host pragma priority "
    "range te transfer-encoding upgrade user-agent x-forwarded-proto x-requested-with ";

constexpr std::string_view secret_words =
    " apikey auth authorization code cookie credential credentials cvv jwt key otp pass passcode "
    "passphrase passwd password pin pw pwd secret session sessionid sid sig signature token ";

constexpr std::string_view file_extensions =
    " cfg conf crt csv db dll exe go html ini jar js json log lua mjs pem php properties py rb sh "
    "sock sql toml ts txt war xml yaml yml ";

constexpr std::string_view units = "  % b g gb gib h k kb kib m mb mib min ms ns s us /s k/s ";

/// The password of the manual's and the bundled scenarios' user.
constexpr std::string_view example_password = "not-a-secret";

constexpr std::string_view decimal_digits = "0123456789";

bool is_among(std::string_view list, std::string_view word) {
  return word.find(' ') == word.npos && list.find(' ' + text::lower_case(word) + ' ') != list.npos;
}

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter_or_digit(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte > 0x7f || std::isalnum(byte) != 0;
}

bool holds_only(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(
      text, [signs](char c) { return is_letter_or_digit(c) || signs.find(c) != signs.npos; });
}

/// The runs of letters and digits.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto at = text.begin(); at != text.end();) {
    const auto begin = std::find_if(at, text.end(), is_letter_or_digit);
    at = std::find_if_not(begin, text.end(), is_letter_or_digit);
    if (begin != at) words.emplace_back(begin, at);
  }
  return words;
}

/// `accessToken` becomes `access Token`.
std::string with_humps_apart(std::string_view name) {
  std::string result;
  for (const char c : name) {
    if (is_capital(c) && !result.empty() && !is_capital(result.back())) result += ' ';
    result += c;
  }
  return result;
}

/// `orders`, `getUserById`, `oauth2`, `1234567`, or anything of up to four characters.
bool is_ordinary_word(std::string_view word) {
  if (word.size() <= 4) return true;
  const std::size_t letters = word.find_last_not_of(decimal_digits) + 1;
  if (letters == 0) return word.size() <= 10;
  if (word.size() > 24 || word.size() - letters > 3) return false;
  word = word.substr(0, letters);
  if (std::ranges::any_of(word, is_digit)) return false;
  const auto capitals = static_cast<std::size_t>(std::ranges::count_if(word, is_capital));
  const auto both_capitals = [](char a, char b) { return is_capital(a) && is_capital(b); };
  return capitals * 4 <= letters + 2 &&
         std::ranges::adjacent_find(word, both_capitals) == word.end();
}

/// Up to five digits, or a round number, perhaps with decimals and a unit.
bool is_small_number(std::string_view value) {
  const auto take_digits = [&value] {
    const std::string_view digits = value.substr(0, value.find_first_not_of(decimal_digits));
    value.remove_prefix(digits.size());
    return digits;
  };
  if (value.starts_with('-')) value.remove_prefix(1);
  const std::string_view whole = take_digits();
  if (whole.empty() || (whole.size() > 5 && whole.find_last_not_of('0') >= 2)) return false;
  if (value.starts_with('.')) {
    value.remove_prefix(1);
    if (take_digits().size() > 4) return false;
  }
  return is_among(units, value);
}

/// `0.0.0.0:8080`, `[::1]`, `0-3,6`
bool is_address_or_range(std::string_view value) {
  const auto words = words_of(value);
  return value.find_first_not_of("0123456789.:[],-") == value.npos && words.size() <= 5 &&
         std::ranges::count_if(words, [](auto word) { return word.size() > 3; }) <= 1 &&
         std::ranges::all_of(words, is_small_number);
}

bool is_plain_path(std::string_view value) {
  const std::size_t dot = value.rfind('.');
  const bool like_a_path = value.starts_with('/') || value.starts_with("./") ||
                           value.starts_with("../") || value.starts_with("~/") ||
                           (dot != value.npos && is_among(file_extensions, value.substr(dot + 1)));
  return like_a_path && holds_only(value, "/._-~*") && is_ordinary(value);
}

bool is_example_password(std::string_view value) {
  return value == example_password ||
         (value.starts_with("Basic ") &&
          from_base64(value.substr(6)) == "demo:" + std::string(example_password));
}

std::string last_word_of(std::string_view name) {
  const std::string apart = with_humps_apart(name);
  const auto words = words_of(apart);
  return words.empty() ? "" : std::string(words.back());
}

}  // namespace

std::size_t placeholder_length(std::string_view text) {
  if (const auto name = text::leading_variable(text)) return name->size() + 3;
  if (text.starts_with('$')) {
    const std::string name(text.begin() + 1,
                           std::find_if_not(text.begin() + 1, text.end(), text::is_word_character));
    return name == "PORT" || std::getenv(name.c_str()) != nullptr ? name.size() + 1 : 0;
  }
  const std::size_t close = text.starts_with('{') ? text.substr(0, 64).find('}') : text.npos;
  if (close == text.npos) return 0;
  const std::string_view inside = text.substr(1, close - 1);
  const std::string_view name = inside.substr(0, inside.find(':'));
  const bool fits = inside.find_first_not_of(":.0123456789kKM", name.size()) == inside.npos;
  const bool is_named = inside == name && is_variable_name(name) && is_plain_name(name);
  return is_named || (fits && is_among(" port host cert key seq random ", name)) ? close + 1 : 0;
}

std::string replace_placeholders(std::string_view text, std::string_view with) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = placeholder_length(text);
    result += length == 0 ? text.substr(0, 1) : with;
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

bool is_ordinary(std::string_view text) {
  const std::string plain = unescaped(replace_placeholders(text, "-")).text;
  return std::ranges::all_of(words_of(plain), [](std::string_view word) {
    return is_ordinary_word(word) || is_small_number(word);
  });
}

bool is_plain_name(std::string_view text) {
  return holds_only(text, "._-[]%$@") && std::ranges::all_of(words_of(text), [](auto word) {
           return is_ordinary(word) ||
                  (word.size() <= 24 && std::ranges::none_of(word, is_digit) &&
                   std::ranges::all_of(word.substr(2), is_capital)) ||
                  (is_capital(word[0]) && is_ordinary(word.substr(1)));
         });
}

bool names_secret(std::string_view name) {
  if (is_among(" file path dir ", last_word_of(name))) return false;
  const std::string apart = with_humps_apart(name);
  return std::ranges::any_of(words_of(apart), [](std::string_view word) {
    const std::string lower = text::lower_case(word);
    return is_among(secret_words, word) || lower.ends_with("password") ||
           lower.ends_with("secret") || lower.ends_with("token");
  });
}

bool is_known_name(std::string_view word) {
  return is_among(setting_names, word) || is_among(secret_words, word) ||
         is_among(common_words, word);
}

bool is_existing_file(std::string_view path, const PublicNames& names) {
  std::error_code absent;
  return exists(names.folder / path, absent);
}

bool is_harmless(std::string_view name, std::string_view value, const PublicNames& names) {
  const std::string rest = replace_placeholders(value, "");
  if (value.empty() || is_example_password(value) || is_among(" true false null ", value)) {
    return true;
  }
  const auto words = words_of(rest);
  const auto is_scheme = [](std::string_view word) {
    return is_among(" basic bearer token ", word);
  };
  if (rest != value && std::ranges::all_of(words, is_scheme)) return true;
  if (names_secret(name)) return value.ends_with(".pem") && is_plain_path(value);

  const auto is_common = [](std::string_view word) { return is_among(common_words, word); };
  const bool is_setting = is_among(setting_names, last_word_of(name)) && holds_only(rest, "._-,:/");
  return rest.size() <= 3 || is_small_number(rest) || is_address_or_range(rest) ||
         (!words.empty() && std::ranges::all_of(words, is_common)) || names.words.contains(value) ||
         is_among(account_names, value) || std::ranges::count(model_names, value) != 0 ||
         (is_setting && is_ordinary(value)) || is_plain_path(rest) ||
         is_existing_file(value, names);
}

bool is_harmless_header(std::string_view name, std::string_view value) {
  return is_among(descriptive_headers, name) && !names_secret(value) &&
         std::ranges::all_of(words_of(value),
                             [](auto word) { return word.size() <= 5 || is_ordinary(word); });
}

}  // namespace tandem::spec::secrets
