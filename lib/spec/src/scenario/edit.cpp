#include "edit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arms.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

/// Whether `key` is `name` or starts with it and a dot. A name may hold dots itself.
bool leads_with(std::string_view key, std::string_view name) {
  return key.starts_with(name) && (key.size() == name.size() || key[name.size()] == '.');
}

std::string_view after(std::string_view key, std::string_view name) {
  return key.substr(std::min(name.size() + 1, key.size()));
}

std::string_view first_segment(std::string_view key) { return key.substr(0, key.find('.')); }

/// Takes from `key` the part that names an item of `list`.
Value& take_item(Value& list, std::string_view& key, const Place& place) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < list.items.size(); ++i) {
    const Value* name = list.items[i].find("name");
    for (const std::string& candidate : {name ? name->text : "", std::to_string(i + 1)}) {
      if (candidate.empty()) continue;
      if (leads_with(key, candidate)) {
        key = after(key, candidate);
        return list.items[i];
      }
      names.push_back(candidate);
    }
  }
  const std::string_view wanted = first_segment(key);
  throw Mistake(place, fmt::format("{} has no item \"{}\" (items count from 1){}", list.key, wanted,
                                   text::nearest_hint(wanted, names)));
}

/// Takes from `key` the part that names an entry of `table`, which is made if it is missing.
Value& take_entry(Value& table, std::string_view& key, const Place& place) {
  Value* found = nullptr;
  for (Value& entry : table.items) {
    if (leads_with(key, entry.key) && (!found || entry.key.size() > found->key.size())) {
      found = &entry;
    }
  }
  if (!found) {
    if (first_segment(key).empty()) throw Mistake(place, "a part of the key is empty");
    // A misspelt name would otherwise make a resource that no step uses.
    if (table.key == "resource") throw Mistake(place, "the file has no such resource");
    found = &table.put({.key = std::string(first_segment(key)), .place = place});
  }
  key = after(key, found->key);
  return *found;
}

void rekey(Value& value, const std::string& key) {
  value.key = key;
  if (value.kind != Value::Kind::list) return;
  for (Value& item : value.items) rekey(item, key);
}

void assign_below(Value& start, std::string_view key, Value value) {
  Value* node = &start;
  for (std::size_t depth = 0; !key.empty(); ++depth) {
    if (node->is_scalar() || depth == max_depth) {
      throw Mistake(value.place, fmt::format("{} has no part \"{}\"", node->key, key));
    }
    node = node->kind == Value::Kind::list ? &take_item(*node, key, value.place)
                                           : &take_entry(*node, key, value.place);
  }
  rekey(value, node->key);
  *node = std::move(value);
}

void find_named_steps(Value& node, std::vector<Value*>& steps) {
  if ((node.key == "steps" || node.key == "parallel") && node.find("name")) steps.push_back(&node);
  for (Value& item : node.items) find_named_steps(item, steps);
}

void assign_to_steps(Value& root, std::string_view key, const Value& value) {
  const std::size_t dot = key.rfind('.');
  const std::string_view wanted = key.substr(0, dot);
  if (dot == key.npos || key.ends_with('.') || key.ends_with(".parallel") || !value.is_scalar()) {
    throw Mistake(value.place, "expected step.NAME.KEY and a single value, as in step.work.cpu");
  }
  std::vector<Value*> steps;
  find_named_steps(root, steps);
  std::vector<std::string> names(steps.size());
  std::ranges::transform(steps, names.begin(), [](Value* s) { return s->find("name")->text; });
  if (std::ranges::find(names, wanted) == names.end()) {
    throw Mistake(value.place, fmt::format("no step has name = \"{}\"{}", wanted,
                                           text::nearest_hint(wanted, names)));
  }
  // Innermost first, since an edit moves what the step holds.
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (names[i] == wanted) assign_below(*steps[i], key.substr(dot + 1), value);
  }
}

void flatten_into(Value& flat, const Value& table, const std::string& prefix) {
  for (Value entry : table.entries()) {
    rekey(entry, prefix + entry.key);
    if (entry.kind == Value::Kind::table) {
      flatten_into(flat, entry, entry.key + '.');
    } else {
      flat.items.push_back(std::move(entry));
    }
  }
}

Value list_of(const std::string& key, const std::vector<std::string>& texts, const Place& place) {
  Value list{.kind = Value::Kind::list, .key = key, .place = place};
  for (const std::string& text : texts) list.items.push_back(scalar(key, text, place));
  return list;
}

}  // namespace

void assign(Value& root, std::string_view key, const Value& value) {
  if (key.empty()) throw Mistake(value.place, "the key is empty");
  if (leads_with(key, "step")) return assign_to_steps(root, after(key, "step"), value);
  assign_below(root, key, value);
}

void flatten_sweep(Value& root) {
  Value flat{.key = "sweep"};
  if (const Value* sweep = root.find("sweep")) {
    flat.place = sweep->place;
    flatten_into(flat, *sweep, "");
  }
  root.put(std::move(flat));
}

void apply_setting(Value& root, const Overrides::Setting& setting) {
  const Place place{.option = setting.origin};
  std::string_view values = text::trim(setting.value);
  if (leads_with(setting.key, "sweep")) {
    if (values.starts_with('[') && values.ends_with(']')) {
      values = values.substr(1, values.size() - 2);
    }
    const std::string key(after(setting.key, "sweep"));
    root.find("sweep")->put(list_of(key, text::split(values, ','), place));
  } else if (setting.key == "arms") {
    choose_arms(root, text::split(values, ','));
  } else {
    root.find("sweep")->erase(setting.key);
    assign(root, setting.key, scalar("", setting.value, place));
  }
}

void choose_arms(Value& root, const std::vector<std::string>& names) {
  const Value& arms = root.put(list_of("arms", names, {.option = "--arms"}));
  for (const Value& name : arms.items) check_arm_exists(root, name);
  const auto dropped = [&](const Value& entry, std::string_view prefix) {
    return entry.key.starts_with(prefix) && std::ranges::none_of(names, [&](const auto& name) {
             const std::string_view rest = std::string_view(entry.key).substr(prefix.size());
             return prefix.empty() ? rest == name : leads_with(rest, name);
           });
  };
  std::erase_if(root.find("sweep")->items, [&](const Value& v) { return dropped(v, "arm."); });
  if (Value* tables = root.find("arm")) {
    std::erase_if(tables->items, [&](const Value& table) { return dropped(table, ""); });
  }
}

}  // namespace tandem::spec::document
