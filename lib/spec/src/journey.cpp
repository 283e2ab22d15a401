#include "tandem/spec/journey.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {

Pause parse_pause(std::string_view text, Source source) {
  const auto [from, to] = load_text::cut(text, "..").value_or(std::pair(text, text));
  const Duration least = parse_duration(from, source);
  const Duration most = parse_duration(to, source);
  if (least > most) throw UsageError(fmt::format("'{}' must rise, as in 1s..3s", text));
  const Duration spread = (most - least) / 2;
  return {least + spread, spread};
}

Capture parse_capture(std::string_view name, std::string_view text) {
  if (!is_variable_name(name) || name.find('.') != name.npos ||
      std::ranges::count(built_in_variables, name) != 0) {
    throw UsageError(
        "a capture's name starts with a letter, holds letters, digits, _ and -, and is not seq, "
        "random or uuid");
  }
  static constexpr std::array<std::string_view, 3> kinds = {"json", "header", "regex"};
  const std::size_t colon = text.find(':');
  if (colon == text.npos) throw UsageError("expected json:POINTER, header:NAME or regex:PATTERN");
  Capture capture{std::string(name),
                  static_cast<Capture::From>(parse_choice(text.substr(0, colon), kinds)),
                  std::string(text.substr(colon + 1))};
  switch (capture.from) {
    case Capture::From::json:
      if (!RE2::FullMatch(capture.what, "(/([^~]|~[01])*)?")) {
        throw UsageError(
            "expected a JSON pointer, such as json:/items/0/id; in a key, ~0 is ~ and ~1 is /");
      }
      break;
    case Capture::From::header:
      capture.what = std::string(load_text::trim(capture.what));
      if (!http::is_token(capture.what)) throw UsageError("expected a header's name");
      break;
    case Capture::From::regex:
      if (const RE2 pattern(capture.what, RE2::Quiet); !pattern.ok())
        throw UsageError("the pattern is not one of RE2's: " + pattern.error());
      break;
  }
  return capture;
}

std::optional<Column> find_column(const std::vector<DataFile>& data, std::string_view name) {
  const auto halves = load_text::cut(name, ".");
  if (!halves) return std::nullopt;
  const auto file = std::ranges::find(data, halves->first, &DataFile::name);
  if (file == data.end()) return std::nullopt;
  const auto column = std::ranges::find(file->columns, halves->second);
  if (column == file->columns.end()) return std::nullopt;
  return Column{static_cast<std::size_t>(file - data.begin()),
                static_cast<std::size_t>(column - file->columns.begin())};
}

}  // namespace tandem::spec
