#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "tandem/spec/reading/document.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::spec::document {
namespace {

std::string decimal(double number) {
  std::array<char, 400> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr};
}

Value convert(const toml::node& node, std::string_view key, std::size_t depth);

std::vector<Value> convert_entries(const toml::table& table, std::size_t depth) {
  std::vector<const toml::key*> keys;
  for (const auto& entry : table) keys.push_back(&entry.first);
  std::ranges::sort(keys, [](const toml::key* a, const toml::key* b) {
    return a->source().begin < b->source().begin;
  });
  std::vector<Value> entries;
  entries.reserve(keys.size());
  for (const toml::key* key : keys) entries.push_back(convert(table.at(*key), *key, depth));
  return entries;
}

Value convert(const toml::node& node, std::string_view key, std::size_t depth) {
  Value value{.kind = Value::Kind::literal, .place = {node.source().begin.line}};
  value.key = key;
  if (depth > max_depth) value.refuse(fmt::format("nested more than {} deep", max_depth));
  if (const auto* table = node.as_table()) {
    value.kind = Value::Kind::table;
    value.items = convert_entries(*table, depth + 1);
  } else if (const auto* list = node.as_array()) {
    value.kind = Value::Kind::list;
    for (const toml::node& item : *list) value.items.push_back(convert(item, key, depth + 1));
  } else if (const auto* string = node.as_string()) {
    value.kind = Value::Kind::string;
    value.text = string->get();
  } else if (const auto* integer = node.as_integer()) {
    value.text = std::to_string(integer->get());
  } else if (const auto* number = node.as_floating_point()) {
    value.text = decimal(number->get());
  } else if (const auto* flag = node.as_boolean()) {
    value.text = flag->get() ? "true" : "false";
  } else {
    value.refuse("no setting takes a date or a time of day; put text in quotes");
  }
  return value;
}

/// What to do about the syntax errors that people meet most.
std::string_view advice_for(std::string_view error) {
  const auto says = [&](std::string_view words) { return error.find(words) != error.npos; };
  if (says("utf-8")) return "; save the file as UTF-8";
  if (says("\\u00A0")) return "; that is a no-break space, so type a plain one in its place";
  if (says("after '\\r'")) return "; save the file with LF or CRLF line ends";
  if (says("saw '`'")) return "; remove the ``` lines of the Markdown";
  if (says("escape sequence")) return "; text with backslashes goes in 'single quotes'";
  if (says("parsing value") || says("integer") || says("floating-point") || says("boolean") ||
      says("expected a comment or whitespace")) {
    return "; text, and a number with a unit, go in straight quotes, as in \"100ms\"";
  }
  return "";
}

/// The parser quotes what it had read of a value, which may be a secret that lacks its quotes.
std::string without_value(std::string error) {
  for (const std::string_view lead : {"saw '", ": '"}) {
    const std::size_t at = error.find(lead);
    if (at == error.npos) continue;
    const std::size_t begin = at + lead.size();
    const std::size_t length = error.rfind('\'') - begin;
    const bool is_one_character =
        length <= 1 || error[begin] == '\\' || static_cast<unsigned char>(error[begin]) > 0x7f;
    if (!is_one_character) return error.replace(begin, length, Redactor::mask);
  }
  return error;
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return std::move(out).str();
}

std::string toml_key(const std::string& key) {
  const auto bare = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, bare) ? key : toml_string(key);
}

std::string write_inline(const Value& value, const Spelling& spell) {
  if (value.is_scalar()) {
    const std::string text = spell(value);
    return value.kind == Value::Kind::literal && text == value.text ? text : toml_string(text);
  }
  const bool table = value.kind == Value::Kind::table;
  std::string out;
  for (const Value& item : value.items) {
    if (!out.empty()) out += ", ";
    if (table) out += toml_key(item.key) + " = ";
    out += write_inline(item, spell);
  }
  return table ? "{ " + out + " }" : '[' + out + ']';
}

bool is_table(const Value& value) { return value.kind == Value::Kind::table; }

bool holds_only_tables(const Value& value) {
  return !value.items.empty() && std::ranges::all_of(value.items, is_table);
}

std::string write_entry(const Value& entry, const Spelling& spell) {
  return toml_key(entry.key) + " = " + write_inline(entry, spell) + '\n';
}

std::string write_section(const std::string& header, const Value& table, const Spelling& spell) {
  std::string out = "\n[" + header + "]\n";
  for (const Value& entry : table.items) out += write_entry(entry, spell);
  return out;
}

}  // namespace

Value parse(std::string_view toml) {
  if (toml.size() > max_file_size) {
    throw Mistake({}, fmt::format("larger than the limit of {} KiB; put long bodies in body_file",
                                  max_file_size >> 10));
  }
  // toml++ bounds the nesting of brackets, but recurses without a bound on dotted keys.
  if (static_cast<std::size_t>(std::ranges::count(toml, '.')) > max_dots) {
    throw Mistake(
        {}, fmt::format("more than the limit of {} dots; put long bodies in body_file", max_dots));
  }
  try {
    Value root = convert(toml::parse(toml), "", 0);
    root.place = {};
    return root;
  } catch (const toml::parse_error& error) {
    const std::string_view cause = error.description();
    throw Mistake({error.source().begin.line},
                  without_value(std::string(cause)).append(advice_for(cause)));
  }
}

std::string write(const Value& root, const Spelling& spell) {
  std::string head;
  std::string sections;
  for (const Value& entry : root.items) {
    const std::string key = toml_key(entry.key);
    if (holds_only_tables(entry)) {
      for (const Value& item : entry.items) {
        const auto header = is_table(entry) ? key + '.' + toml_key(item.key) : '[' + key + ']';
        sections += write_section(header, item, spell);
      }
    } else if (is_table(entry)) {
      sections += write_section(key, entry, spell);
    } else {
      head += write_entry(entry, spell);
    }
  }
  return head + sections;
}

}  // namespace tandem::spec::document
