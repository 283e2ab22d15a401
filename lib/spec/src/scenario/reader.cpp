#include "tandem/spec/reading/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "secret_keys.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

const std::string& scalar_text(const Value& value) {
  if (!value.is_scalar()) value.refuse("expected one value, not a list or a table");
  if (value.text.find('\0') != std::string::npos) value.refuse("holds a NUL character");
  return value.text;
}

bool is_bare_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.") == text.npos;
}

/// A route may say `headers`, which reads better than the option's `header`.
bool is_key_for(const Option& option, const std::string& key) {
  const std::string own = key_of(option);
  return key == own || (option.repeatable && key == own + 's');
}

[[noreturn]] void refuse_unknown(const Value& table, const Value& entry, const Options& options,
                                 std::vector<std::string> valid) {
  for (const Option& option : options) valid.push_back(key_of(option));
  const std::string where = table.key.empty() ? "" : " in " + table.key;
  throw Mistake(entry.place, fmt::format("unknown key \"{}\"{}{}", entry.key, where,
                                         text::nearest_hint(entry.key, valid)));
}

}  // namespace

std::string key_of(const Option& option) {
  std::string key = option.name;
  std::ranges::replace(key, '-', '_');
  return key;
}

void refuse_if_masked(const Value& value) {
  if (value.text.find(Redactor::mask) == std::string::npos) return;
  value.refuse(fmt::format(
      "{} stands for a value that was left out when this scenario was saved; put the value back, "
      "or write ${{NAME}} and set that environment variable",
      Redactor::mask));
}

Reader::Reader(std::filesystem::path file, const BackendRegistry& backends)
    : backends_(backends),
      file_(std::move(file)),
      folder_((std::filesystem::current_path() / file_).parent_path()) {}

void Reader::learn_secrets(const Value& root) { redactor_ = redactor_for(root, folder_); }

std::string Reader::environment(const Value& value, const std::string& name) {
  const char* found = std::getenv(name.c_str());
  if (!found) {
    value.refuse(fmt::format(
        "the environment variable {0} is not set; for the text itself, write $${{{0}}}", name));
  }
  if (variables_.insert(name).second) redactor_.learn_variable(name);
  return found;
}

std::string Reader::text(const Value& value) {
  refuse_if_masked(value);
  return text::expand_variables(scalar_text(value),
                                [&](const std::string& name) { return environment(value, name); });
}

std::string Reader::command(const Value& value) {
  text(value);  // Refuses a variable that is not set.
  std::string result;
  char quote = '\0';
  for (std::string_view rest = value.text; !rest.empty();) {
    const char c = rest.front();
    std::size_t length = 1;
    if (rest.starts_with("$${")) {
      rest.remove_prefix(1);
    } else if (const auto name = text::leading_variable(rest); name && quote == '\'') {
      result += fmt::format("'\"${{{}}}\"'", *name);
      rest.remove_prefix(name->size() + 3);
      continue;
    } else if (c == '\\' && quote != '\'') {
      length = std::min<std::size_t>(2, rest.size());
    } else if (c == quote || (!quote && (c == '\'' || c == '"'))) {
      quote = quote ? '\0' : c;
    }
    result += rest.substr(0, length);
    rest.remove_prefix(length);
  }
  return result;
}

const std::string& Reader::label(const Value& value) { return scalar_text(value); }

void Reader::set(const Option& option, const Value& value, const std::string& prefix) {
  std::string given = prefix + text(value);
  const bool typed = !value.place.option.empty();
  if (typed && option.value_name == "DURATION") duration_options_.insert(value.place.option);
  if (!typed && !given.empty() && (option.value_name == "FILE" || option.value_name == "DIR")) {
    given = folder_ / given;
  }
  blaming(value, [&] { option.set(given, typed ? Source::command_line : Source::file); });
}

void Reader::set_all(const Option& option, const Value& entry) {
  if (!option.repeatable) return set(option, entry);
  if (option.name == "header" && entry.kind == Value::Kind::table) {
    for (const Value& header : entry.items) set(option, header, header.key + ": ");
  } else {
    for (const Value& item : entry.elements()) set(option, item);
  }
}

void Reader::apply(const Value& table, const Options& options, std::vector<std::string> others) {
  for (const Value& entry : table.entries()) {
    if (std::ranges::find(others, entry.key) != others.end()) continue;
    const auto option = std::ranges::find_if(
        options, [&](const Option& candidate) { return is_key_for(candidate, entry.key); });
    if (option == options.end()) refuse_unknown(table, entry, options, std::move(others));
    set_all(*option, entry);
  }
}

void Reader::count_body(const Value& table, std::size_t size) {
  body_bytes_ += size;
  if (body_bytes_ > std::size_t{1} << 30) {
    table.refuse("the bodies of all points together pass the limit of 1 GiB");
  }
}

std::string Reader::file_spelling(const Value& value) const {
  const bool seconds = duration_options_.contains(value.place.option) && is_bare_number(value.text);
  return seconds ? value.text + 's' : value.text;
}

std::string Reader::write_whole(const Value& root) const {
  return write(root, [this](const Value& value) { return file_spelling(value); });
}

std::string Reader::redacted(const Value& value) const {
  return shown_value(redactor_, value.key, file_spelling(value));
}

std::string Reader::write_redacted(const Value& root) const {
  return write_whole(without_secrets(redactor_, root));
}

std::string Reader::describe(const Mistake& mistake) const {
  const Place& place = mistake.place();
  std::string where = file_.string();
  if (place.line != 0) where += fmt::format(":{}", place.line);
  if (!place.option.empty()) where += (where.empty() ? "" : ": ") + redactor_.prose(place.option);
  return (where.empty() ? "" : where + ": ") + redactor_.prose(mistake.what());
}

}  // namespace tandem::spec::document
