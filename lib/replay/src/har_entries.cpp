#include "har_entries.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "builder.hpp"

namespace tandem::replay {
namespace {

// On demand, since the replies' bodies are most of a file, and need not be valid text.
using Json = simdjson::ondemand::value;
using JsonType = simdjson::ondemand::json_type;

/// Passes over members that are null.
template <class Visit>
void for_members(simdjson::ondemand::object object, Visit visit) {
  for (simdjson::ondemand::field field : object) {
    const std::string_view key = field.unescaped_key();
    if (field.value().type().value() != JsonType::null) visit(key, field.value());
  }
}

std::string text_of(Json value) { return std::string(value.get_string().value()); }

std::vector<HarParameter> parameters_of(Json list) {
  std::vector<HarParameter> parameters;
  for (Json item : list.get_array()) {
    HarParameter& parameter = parameters.emplace_back();
    for_members(item, [&](std::string_view key, Json value) {
      if (key == "name") parameter.name = text_of(value);
      if (key == "value") parameter.value = text_of(value);
      if (key == "fileName") parameter.file_name = text_of(value);
      if (key == "contentType") parameter.content_type = text_of(value);
    });
  }
  return parameters;
}

void read_post_data(Json data, HarBody& body) {
  for_members(data, [&](std::string_view key, Json value) {
    if (key == "mimeType") body.mime_type = text_of(value);
    if (key == "text") body.text = text_of(value);
    if (key == "encoding") body.encoding = text_of(value);
    if (key == "params") body.parameters = parameters_of(value);
  });
}

void read_request(Json request, HarEntry& entry) {
  for_members(request, [&](std::string_view key, Json value) {
    if (key == "method") entry.method = text_of(value);
    if (key == "url") entry.url = text_of(value);
    if (key == "postData") read_post_data(value, entry.body);
    if (key != "headers") return;
    for (HarParameter& header : parameters_of(value)) {
      entry.headers.push_back({std::move(header.name), std::move(header.value)});
    }
  });
}

void read_entry(Json item, HarEntry& entry) {
  for_members(item, [&](std::string_view key, Json value) {
    if (key == "startedDateTime") entry.started = text_of(value);
    if (key == "request") read_request(value, entry);
    if (key == "_fromCache" && value.type().value() == JsonType::string) {
      entry.cache = text_of(value);
    }
    if (key != "response") return;
    for_members(value, [&](std::string_view name, Json member) {
      if (name == "status") entry.status = member.get_int64();
      if (name == "_transferSize") entry.crossed_network = member.get_double().value() != 0;
    });
  });
}

}  // namespace

std::vector<HarEntry> parse_har(std::string json) {
  json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  std::vector<HarEntry> entries;
  bool is_har = false;
  try {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json, json.capacity());
    for_members(document.get_object(), [&](std::string_view key, Json log) {
      if (key != "log" || log.type().value() != JsonType::object) return;
      for_members(log, [&](std::string_view name, Json list) {
        if (name != "entries") return;
        is_har = true;
        for (Json item : list.get_array()) read_entry(item, entries.emplace_back());
      });
    });
  } catch (const simdjson::simdjson_error& error) {
    if (entries.empty()) {
      throw Refusal(fmt::format("seems to be JSON that is cut short or damaged: {}", error.what()));
    }
    throw Refusal(fmt::format("is damaged at entry {}: {}", entries.size(), error.what()));
  }
  if (!is_har) {
    throw Refusal(
        "seems to be JSON, or a log in JSON lines, and not a HAR file: it has no log.entries");
  }
  return entries;
}

}  // namespace tandem::replay
