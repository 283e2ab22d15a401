#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tandem/spec/error.hpp"
#include "tandem/spec/load_request.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

/// `inside` is what stands between two braces.
std::optional<Variable> parse_variable(std::string_view inside) {
  const std::string_view name = inside.substr(0, inside.find(':'));
  if (name != "seq" && name != "random") return std::nullopt;
  if (inside == "seq") return Variable{};
  const auto range = load_text::cut(inside.substr(std::min(name.size() + 1, inside.size())), "..");
  if (!range || parse_count(range->first) > parse_count(range->second)) {
    throw UsageError(
        fmt::format("'{{{}}}' needs a rising range, as in {{{}:1..1000}}", inside, name));
  }
  return Variable{name == "random", parse_count(range->first), parse_count(range->second)};
}

/// A name, perhaps with a range. `{a:1}` is not one, and nor is any JSON.
bool looks_like_variable(std::string_view inside) {
  const std::string_view name = inside.substr(0, inside.find(':'));
  const std::string_view range = inside.substr(name.size());
  return name == "seq" || name == "random" ||
         (is_variable_name(name) &&
          (range.empty() || (range.find("..") != range.npos &&
                             range.find_first_not_of(":.0123456789kKM") == range.npos)));
}

}  // namespace

bool is_variable_name(std::string_view text) {
  const auto is_letter = [](unsigned char c) {
    return std::isalpha(c) != 0 || c == '_' || c > 127;
  };
  const auto fits = [&](char c) {
    return is_letter(c) || text::is_word_character(c) || c == '-' || c == '.';
  };
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, fits);
}

std::vector<TemplatePart> split_template(std::string_view text) {
  std::vector<TemplatePart> parts(1);
  std::size_t taken = 0;
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const std::size_t close = text.find_first_of("{}", open + 1);
    if (close == text.npos || text[close] != '}') continue;
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    if (!looks_like_variable(inside)) continue;
    const char before = open > taken ? text[open - 1] : '\0';
    const bool is_doubled = before == '{' && text.substr(close).starts_with("}}");
    TemplatePart& part = parts.back();
    part.literal += text.substr(taken, open - taken);
    taken = close + 1;
    if (is_doubled) {
      part.literal += inside;
      continue;
    }
    part.number = parse_variable(inside);
    if (!part.number) part.name = inside;
    parts.emplace_back();
  }
  parts.back().literal += text.substr(taken);
  return parts;
}

std::vector<TextPart> split_variables(std::string_view text) {
  std::vector<TextPart> parts(1);
  for (const auto& [literal, number, name] : split_template(text)) {
    parts.back().literal += name.empty() ? literal : fmt::format("{}{{{}}}", literal, name);
    parts.back().variable = number;
    if (number) parts.emplace_back();
  }
  return parts;
}

std::vector<std::string_view> templates_of(const RequestSpec& request) {
  std::vector<std::string_view> texts = {request.path};
  for (const Header& header : request.headers) texts.emplace_back(header.value);
  if (request.body && !request.body->verbatim()) texts.push_back(request.body->bytes());
  return texts;
}

bool has_variables(const RequestSpec& request) {
  return std::ranges::count_if(templates_of(request), [](std::string_view text) {
           return split_template(text).size() > 1;
         }) != 0;
}

}  // namespace tandem::spec
