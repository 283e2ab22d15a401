#include "traffic_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace document {
namespace {

constexpr std::size_t max_journey_steps = 1000;

DataFile read_data(Reader& reader, const Value& table) {
  if (table.is_scalar()) table.refuse("a data file has a name, as in [data.users]");
  if (!is_variable_name(table.key) || table.key.find('.') != std::string::npos)
    table.refuse("a data file's name starts with a letter, and holds letters, digits, _ and -");
  static constexpr std::array<std::string_view, 3> orders = {"sequence", "random", "unique"};
  DataFile file;
  std::size_t order = 0;
  reader.apply(table, {{"file", "FILE", "",
                        [&file](std::string_view path, Source) { file = read_data_file(path); }},
                       {"order", "ORDER", "", [&order](std::string_view text, Source) {
                          order = parse_choice(text, orders);
                        }}});
  table.require("file");
  reader.count_body(table, file.text.bytes().size());
  file.name = table.key;
  file.order = static_cast<DataFile::Order>(order);
  return file;
}

JourneyStep read_journey_step(Reader& reader, const Value& table) {
  JourneyStep step;
  const Option once{"once", "", "", set_flag(step.once)};
  if (table.find("think")) {
    if (table.find("path")) table.refuse("think is a step of its own, as in { think = \"1s\" }");
    const auto set = [&step](std::string_view text, Source from) {
      step.think = parse_pause(text, from);
      if (step.think->mean > std::chrono::hours(24 * 30)) throw UsageError("at most 30 days");
    };
    reader.apply(table, {{"think", "DURATION", "", set}, once});
    return step;
  }
  Options options = request_options(step.request);
  options.push_back(once);
  options.push_back({"follow-redirects", "", "", set_flag(step.follow_redirects)});
  read_request_keys(reader, table, options, {"capture", "think"}, step.request);
  if (step.request.body) reader.count_body(table, step.request.body->bytes().size());
  if (const Value* captures = table.find("capture")) {
    for (const Value& entry : captures->entries()) {
      step.captures.push_back(
          blaming(entry, [&] { return parse_capture(entry.key, reader.text(entry)); }));
    }
  }
  return step;
}

Journey read_journey(Reader& reader, const Value& table, std::size_t number) {
  Journey journey{.name = fmt::format("journey {}", number)};
  reader.apply(table,
               {{"weight", "N", "", set_weight(journey.weight)},
                {"cookies", "", "", set_flag(journey.cookies)}},
               {"name", "requests"});
  if (const Value* name = table.find("name")) {
    journey.name = Reader::label(*name);
    if (journey.name.empty()) name->refuse("is empty");
  }
  const Value& requests = table.require("requests");
  for (const Value& step : requests.elements())
    journey.steps.push_back(read_journey_step(reader, step));
  if (std::ranges::all_of(journey.steps, [](const auto& step) { return step.think.has_value(); }))
    requests.refuse("a journey needs a request, as in { path = \"/\" }");
  return journey;
}

/// A length or a pace on the command line takes the place of the file's, in whatever form.
void drop_replaced(Value& load, std::string_view typed) {
  const auto is_among = [typed](std::initializer_list<std::string_view> keys) {
    return std::ranges::count(keys, typed) != 0;
  };
  if (is_among({"duration", "requests", "stages", "user_stages"})) {
    for (const char* key : {"duration", "requests", "stages", "user_stages"}) load.erase(key);
  }
  if (is_among({"stages", "user_stages"})) load.erase("rate");
  if (is_among({"rate"})) load.erase("stages");
  if (is_among({"rate", "connections"})) load.erase("user_stages");
  if (is_among({"rate", "stages"})) load.erase("think");
  if (is_among({"user_stages"})) load.erase("connections");
}

}  // namespace

void read_journeys(Reader& reader, const Value& root, LoadSpec& load) {
  if (const Value* tables = root.find("data")) {
    for (const Value& table : tables->entries()) load.data.push_back(read_data(reader, table));
  }
  const Value* tables = root.find("journey");
  if (!tables) return;
  std::size_t number = 0;
  std::size_t steps = 0;
  for (const Value& table : tables->elements()) {
    Journey journey = read_journey(reader, table, ++number);
    steps += journey.steps.size();
    if (steps > max_journey_steps)
      table.refuse(fmt::format("more than the limit of {} steps in journeys", max_journey_steps));
    if (std::ranges::count(load.journeys, journey.name, &Journey::name) != 0)
      table.refuse("a second journey of this name");
    if (journey.weight > 0) load.journeys.push_back(std::move(journey));
  }
}

void take_traffic(Reader& reader, Value& root, const std::filesystem::path& file,
                  const std::vector<Overrides::Setting>& typed) {
  const Value whole = parse(read_file(file));
  reader.learn_secrets(whole);
  check_top_keys(reader, whole);
  const std::vector<std::string> taken = {"route", "journey", "data", "load", "resource", "auth"};
  for (const Value& table : whole.items) {
    if (std::ranges::count(taken, table.key) != 0) root.put(table);
  }
  if (!root.find("route") && !root.find("journey") && !root.find("load"))
    throw Mistake({}, "expected a [[route]], a [[journey]] or [load]");
  for (const Overrides::Setting& setting : typed) {
    if (Value* load = root.find("load"); load && setting.key.starts_with("load."))
      drop_replaced(*load, std::string_view(setting.key).substr(5));
  }
}

}  // namespace document

Redactor read_load_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                            const std::vector<std::string>& typed, LoadSpec& load) {
  document::Reader reader(file, backends);
  reader.reporting([&] {
    std::vector<Overrides::Setting> settings;
    settings.reserve(typed.size());
    for (const std::string& name : typed)
      settings.push_back({.key = "load." + document::key_of({.name = name})});
    document::Value root;
    document::take_traffic(reader, root, file, settings);
    load.mix = document::read_requests(reader, root);
    document::read_journeys(reader, root, load);
    if (document::Value* table = root.find("load")) {
      // One load has nothing to settle.
      if (const auto* warmup = table->find("warmup"); warmup && warmup->text == "auto")
        table->erase("warmup");
      reader.apply(*table, load_options(load), {"tls"});
    }
  });
  return reader.redactor();
}

}  // namespace tandem::spec
