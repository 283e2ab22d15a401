#include "secret_keys.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

struct PassedText {
  Form form;
  std::string prefix;  ///< `Name: `, where the key is a header's name.
};

std::optional<PassedText> passed_as(std::string_view key) {
  static constexpr std::pair<std::string_view, Form> forms[] = {
      {"header", Form::header},    {"body", Form::body},         {"path", Form::target},
      {"ready", Form::target},     {"route", Form::route},       {"background_route", Form::route},
      {"slow_route", Form::route}, {"command", Form::command},   {"launcher", Form::command},
      {"url", Form::url},          {"backend", Form::url},       {"query", Form::sql},
      {"param", Form::value},      {"password", Form::password}, {"jvm_option", Form::command}};
  if (key.starts_with("sweep.")) key.remove_prefix(6);
  if (key.starts_with("hosts.") || key.starts_with("files.")) return std::nullopt;
  if (key.starts_with("journey.") && key.find(".capture.") != key.npos) return std::nullopt;
  if (key.starts_with("load.") || key.starts_with("route.") || key.starts_with("journey.")) {
    for (const std::string_view table : {".headers.", ".header."}) {
      const std::size_t at = key.find(table);
      if (at == key.npos) continue;
      const std::string_view name = key.substr(at + table.size());
      // A number is that of an item in a list of whole headers.
      const bool is_item = name.find_first_not_of("0123456789") == name.npos;
      return PassedText{Form::header, is_item ? "" : std::string(name) + ": "};
    }
  }
  if (const std::size_t end = key.find_last_not_of("0123456789");
      end != key.npos && key[end] == '.') {
    key = key.substr(0, end);
  }
  key.remove_prefix(key.rfind('.') + 1);
  if (key.ends_with('s')) key.remove_suffix(1);
  for (const auto& [name, form] : forms) {
    if (name == key) return PassedText{form, ""};
  }
  return std::nullopt;
}

/// Calls `visit` with each scalar below `node` and its whole key, which leaves out items' numbers.
template <class Node>
void for_each_scalar(Node& node, const std::string& key, const auto& visit) {
  if (node.is_scalar()) return visit(key, node);
  for (Node& item : node.items) {
    const bool is_entry = node.kind == Value::Kind::table;
    for_each_scalar(item, !is_entry ? key : key.empty() ? item.key : key + '.' + item.key, visit);
  }
}

std::string with_set_variables(std::string_view value) {
  return text::expand_variables(value, [](const std::string& name) {
    const char* found = std::getenv(name.c_str());
    return std::string(found ? found : "");
  });
}

}  // namespace

Redactor redactor_for(const Value& root, const std::filesystem::path& folder) {
  PublicNames names{.folder = folder};
  if (const Value* arms = root.find("arm")) {
    for (const Value& arm : arms->items) names.words.insert(arm.key);
  }
  Redactor redactor(std::move(names));
  for_each_scalar(root, "", [&redactor](const std::string& key, const Value& value) {
    const std::optional<PassedText> passed = passed_as(key);
    if (!passed) return;
    redactor.learn(passed->form, passed->prefix + value.text);
    redactor.learn(passed->form, passed->prefix + with_set_variables(value.text));
    for (const std::string& name : text::shell_variables(value.text)) {
      if (passed->form == Form::command || value.text.find("${" + name) != std::string::npos) {
        redactor.learn_variable(name);
      }
    }
  });
  return redactor;
}

std::string shown_value(const Redactor& redactor, std::string_view key, const std::string& text) {
  if (const std::optional<PassedText> passed = passed_as(key)) {
    const std::string shown = redactor.shown(passed->form, passed->prefix + text);
    const std::size_t colon = shown.find(": ");
    return passed->prefix.empty() || colon == shown.npos ? shown : shown.substr(colon + 2);
  }
  // The other keys take Tandem's own words and numbers, or name files and hosts.
  const auto ends = [key](std::string_view last) { return key.ends_with(last); };
  const bool is_free = ends("title") || ends("question") || ends("name") || ends("expect_body");
  return is_free ? redactor.prose(text) : text;
}

Value without_secrets(const Redactor& redactor, Value root) {
  for_each_scalar(root, "", [&redactor](const std::string& key, Value& value) {
    std::string shown = shown_value(redactor, key, value.text);
    if (shown != value.text) value.kind = Value::Kind::string;
    value.text = std::move(shown);
  });
  return root;
}

}  // namespace tandem::spec::document
