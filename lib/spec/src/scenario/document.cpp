#include "tandem/spec/reading/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

namespace tandem::spec::document {

const Value* Value::find(std::string_view name) const {
  if (kind != Kind::table) return nullptr;
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

Value* Value::find(std::string_view name) {
  return const_cast<Value*>(std::as_const(*this).find(name));
}

Value& Value::put(Value entry) {
  Value* old = find(entry.key);
  return (old ? *old : items.emplace_back()) = std::move(entry);
}

void Value::erase(std::string_view name) {
  std::erase_if(items, [&](const Value& entry) { return entry.key == name; });
}

const std::vector<Value>& Value::entries() const {
  if (kind != Kind::table) refuse("expected a table of keys and values");
  return items;
}

std::span<const Value> Value::elements() const {
  return kind == Kind::list ? std::span(items) : std::span(this, 1);
}

const Value& Value::require(std::string_view name) const {
  const Value* found = find(name);
  if (!found) refuse(fmt::format("\"{}\" is missing", name));
  return *found;
}

void Value::refuse(const std::string& cause) const {
  throw Mistake(place, key.empty() || !place.option.empty() ? cause : key + ": " + cause);
}

Value scalar(std::string key, std::string text, Place place) {
  constexpr std::size_t safe_digits = 18;
  const bool integer = !text.empty() && text.size() <= safe_digits &&
                       text.find_first_not_of("0123456789") == text.npos &&
                       (text[0] != '0' || text.size() == 1);
  const bool literal = integer || text == "true" || text == "false";
  return {.kind = literal ? Value::Kind::literal : Value::Kind::string,
          .key = std::move(key),
          .text = std::move(text),
          .place = std::move(place)};
}

std::string read_file(const std::filesystem::path& file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"),
                                                               std::fclose);
  if (!stream) throw Mistake({}, std::strerror(errno));
  std::string content(max_file_size + 1, '\0');
  content.resize(std::fread(content.data(), 1, content.size(), stream.get()));
  if (std::ferror(stream.get())) throw Mistake({}, std::strerror(errno));
  return content;
}

}  // namespace tandem::spec::document
