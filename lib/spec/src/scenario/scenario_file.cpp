#include "tandem/spec/scenario_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arms.hpp"
#include "database_reader.hpp"
#include "edit.hpp"
#include "hosts_reader.hpp"
#include "inputs.hpp"
#include "points.hpp"
#include "tandem/results/metrics.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"
#include "traffic_reader.hpp"

namespace tandem::spec {
namespace {

using document::Reader;
using document::Value;

constexpr std::uint64_t max_rounds = 10'000;

void check_format(std::string_view text, Source) {
  if (text != "1") throw UsageError(fmt::format("this version reads format 1, not {}", text));
}

Options heading_options(Scenario& scenario) {
  const auto metrics = names_in(results::all_metrics(), &results::Metric::name);
  const auto set_rounds = [&scenario](std::string_view text, Source) {
    scenario.rounds.reset();
    if (text != "auto") scenario.rounds = parse_count_between(text, 1, max_rounds);
  };
  const auto set_margin = [&scenario](std::string_view text, Source) {
    scenario.margin = parse_share(text);
    if (scenario.margin <= 0 || scenario.margin >= 1) {
      throw UsageError("expected a share above 0 and below 100%");
    }
  };
  return {{"metric", "METRIC", list_choices(metrics, " (the default, but p50 with a rate)"),
           set_choice(scenario.metric, metrics)},
          {"rounds", "N", "How often each arm is measured, or auto: until all is settled (auto)",
           set_rounds},
          {"budget", "DURATION", "The most time for one point under --rounds auto (10m)",
           set_duration(scenario.budget)},
          {"margin", "SHARE", "Arms that differ by less are equivalent (10%)", set_margin}};
}

void read_heading(Reader& reader, const Value& root, Scenario& scenario) {
  // The format comes first, since a newer file is likely to hold keys that are unknown here.
  if (const Value* format = root.find("format")) {
    reader.apply({.items = {*format}}, {{"format", "N", "", check_format}});
  }
  std::vector<std::string> keys = reader.backends().tables;
  keys.insert(keys.begin(), {"format", "title", "question", "arms", "arm", "server", "resource",
                             "auth", "route", "database", "files", "hosts", "load", "sweep"});
  keys.insert(keys.end(), {"journey", "data"});
  reader.apply(root, heading_options(scenario), std::move(keys));
}

/// `root` has a flat sweep.
Scenario read_document(Reader& reader, Value root, std::string name) {
  Scenario scenario{.name = std::move(name), .folder = reader.folder()};
  reader.learn_secrets(root);
  read_heading(reader, root, scenario);
  scenario.points = read_points(reader, root, scenario.metric);
  // Arms that keep up with a rate all have the same goodput.
  if (!root.find("metric") && is_open_load(scenario.points.front().load)) scenario.metric = "p50";
  const Value* title = root.find("title");
  scenario.title = title ? reader.redactor().prose(Reader::label(*title)) : scenario.name;
  if (const Value* question = root.find("question")) {
    scenario.question = reader.redactor().prose(Reader::label(*question));
  }
  if (root.require("sweep").items.empty()) root.erase("sweep");
  scenario.resolved = reader.write_redacted(root);
  scenario.inputs = inputs_of(reader, root, scenario);
  scenario.redactor = reader.redactor();
  for (const DatabaseKind& kind : reader.backends().databases)
    kind.learn_secrets(scenario.redactor);
  for (const BinderKind& binder : reader.backends().binders) {
    const char* url = binder.url_variable ? std::getenv(binder.url_variable) : nullptr;
    if (url) scenario.redactor.learn(Form::url, url);
  }
  return scenario;
}

/// `option`, changed to note its value for `key` instead of acting on it.
Option noting(Option option, const std::string& key, std::vector<Overrides::Setting>& settings) {
  option.set = [&settings, key, origin = "--" + option.name](std::string_view text, Source) {
    settings.push_back({key, std::string(text), origin});
  };
  return option;
}

Option::Setter append_to(std::vector<std::string>& texts) {
  return [&texts](std::string_view text, Source) { texts.emplace_back(text); };
}

/// Adds the table of one `--arm`, and gives its name.
std::string add_arm(Value& tables, const std::string& typed, const Comparison& comparison) {
  const document::Place place{.option = "--arm"};
  const std::size_t equals = typed.find('=');
  Value table{.key = std::string(text::trim(typed.substr(0, equals))), .place = place};
  const auto is_model = [](std::string_view name) { return std::ranges::count(model_names, name); };
  if (equals == typed.npos ? !is_model(table.key) : table.key.find_first_of(" /") != typed.npos) {
    table.refuse("expected NAME=COMMAND, NAME=URL or the name of a model");
  }
  const std::string server(equals == typed.npos ? table.key : text::trim(&typed[equals + 1]));
  const bool url = text::lower_case(server).starts_with("http") && server.find("://") <= 5;
  const char* kind = is_model(server) ? "model" : "command";
  table.put(document::scalar(url ? "url" : kind, server, {.option = "--arm " + table.key}));
  for (const auto& [key, value, origin] : comparison.arm_settings) {
    table.put(document::scalar(key, value, {.option = origin}));
  }
  return tables.put(std::move(table)).key;
}

/// A repeatable option becomes a list.
void add_compare_settings(Value& root, const std::vector<Overrides::Setting>& settings) {
  LoadSpec unused;
  const Options options = load_options(unused);
  Value lists;
  for (const auto& [key, text, origin] : settings) {
    const Value value = document::scalar(key, text, {.option = origin});
    const auto option = std::ranges::find(options, origin.substr(2), &Option::name);
    if (option == options.end() || !option->repeatable) {
      assign(root, key, value);
    } else {
      if (!lists.find(key)) lists.put({.kind = Value::Kind::list, .key = key});
      lists.find(key)->items.push_back(value);
    }
  }
  for (const Value& list : lists.items) assign(root, list.key, list);
}

Value comparison_document(Reader& reader, const Comparison& comparison) {
  if (comparison.arms.size() < 2) {
    throw UsageError("give two or more arms, each as --arm NAME=COMMAND or --arm NAME=URL");
  }
  Value tables{.key = "arm"};
  Value names{.kind = Value::Kind::list, .key = "arms"};
  std::string title;
  for (const std::string& arm : comparison.arms) {
    const std::string name = add_arm(tables, arm, comparison);
    names.items.push_back(document::scalar("arms", name, {.option = "--arm"}));
    title += (names.items.size() == 1 ? "" : names.items.size() == 2 ? " against " : ", ") + name;
  }
  Value root{.items = {document::scalar("title", title, {}), names, tables}};
  if (!comparison.scenario.empty())
    take_traffic(reader, root, comparison.scenario, comparison.settings);
  add_compare_settings(root, comparison.settings);
  std::vector<std::string> paths = comparison.paths;
  const Value* load = root.find("load");
  if (paths.empty() && !root.find("route") && !root.find("journey") &&
      !(load && (load->find("route") || load->find("replay"))))
    paths = {"/"};
  Value routes{.kind = Value::Kind::list, .key = "route"};
  if (const Value* own = root.find("route"))
    routes.items.assign(own->elements().begin(), own->elements().end());
  for (const std::string& path : paths) {
    routes.items.push_back({.items = {document::scalar("path", path, {.option = "--path"})}});
  }
  root.put(std::move(routes));
  flatten_sweep(root);
  return root;
}

}  // namespace

void document::check_top_keys(Reader& reader, const Value& root) {
  Scenario unused;
  read_heading(reader, root, unused);
}

Options override_options(Overrides& overrides) {
  const auto set = [&overrides](std::string_view typed, Source) {
    const std::size_t equals = typed.find('=');
    if (equals == typed.npos) throw UsageError("expected KEY=VALUE, as in load.rate=5k");
    const std::string key(text::trim(typed.substr(0, equals)));
    overrides.settings.push_back({key, std::string(typed.substr(equals + 1)), "--set " + key});
  };
  const auto arms = [&overrides](std::string_view typed, Source) {
    overrides.arms = text::split(typed, ',');
  };
  Options options = {
      {"set", "KEY=VALUE", "Change a value, as in load.rate=5k or sweep.load.connections=10,100",
       set, '\0', true},
      {"arms", "A,B", "Run these models or arms instead; the first is the baseline", arms}};
  Scenario unused;
  for (const Option& option : heading_options(unused)) {
    options.push_back(noting(option, option.name, overrides.settings));
  }
  return options;
}

Scenario read_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                       const Overrides& overrides) {
  const std::string text =
      Reader(file, backends).reporting([&] { return document::read_file(file); });
  return parse_scenario(text, file, backends, overrides);
}

Scenario parse_scenario(std::string_view text, const std::filesystem::path& file,
                        const BackendRegistry& backends, const Overrides& overrides) {
  Reader reader(file, backends);
  return reader.reporting([&] {
    Value root = document::parse(text);
    flatten_sweep(root);
    if (!overrides.arms.empty()) choose_arms(root, overrides.arms);
    for (const Overrides::Setting& setting : overrides.settings) apply_setting(root, setting);
    return read_document(reader, std::move(root), file.stem());
  });
}

void read_server_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                          ServerSpec& server) {
  Reader reader(file, backends);
  reader.reporting([&] {
    const Value root = document::parse(document::read_file(file));
    reader.learn_secrets(root);
    check_top_keys(reader, root);
    if (const Value* table = root.find("server"))
      reader.apply(*table, server_options(server, reader.backends()));
    server.service = read_service(reader, root);
    if (const auto database = read_database(reader, root)) {
      server.database = true;
      server.database_setup = database->setup;
      server.database_kind = database->kind;
    }
  });
}

Options comparison_options(Comparison& comparison) {
  Options options = {
      {"arm", "NAME=COMMAND|URL", "A server: a command with {port}, a URL, or a model's name",
       append_to(comparison.arms), '\0', true},
      {"path", "PATH", "What to ask for (/); several make an even mix", append_to(comparison.paths),
       '\0', true},
      {"scenario", "FILE", "Take the routes, journeys, data and [load] from this file",
       set_text(comparison.scenario)},
      noting({"title", "TEXT", "The report's heading"}, "title", comparison.settings)};
  Scenario scenario;
  for (const Option& option : heading_options(scenario)) {
    options.push_back(noting(option, option.name, comparison.settings));
  }
  Arm arm;
  for (Option option : document::arm_options(arm)) {
    const std::string key = document::key_of(option);
    if (key == "warmup") option.name = "first-warmup";
    options.push_back(noting(option, key, comparison.arm_settings));
  }
  Hosts hosts;
  for (const Option& option : document::ssh_options(hosts)) {
    options.push_back(noting(option, "hosts." + document::key_of(option), comparison.settings));
  }
  LoadSpec load;
  for (Option option : load_options(load)) {
    if (option.name == "seed") continue;
    if (option.name == "warmup")
      option.help = "Load that is not measured, or auto (auto; 1s for a model)";
    if (option.name == "duration")
      option.help = "One window for each trial (short turns, from the latency seen)";
    options.push_back(noting(option, "load." + document::key_of(option), comparison.settings));
  }
  return options;
}

Scenario make_scenario(const Comparison& comparison, const BackendRegistry& backends) {
  Reader reader(comparison.scenario, backends);
  Scenario scenario = reader.reporting(
      [&] { return read_document(reader, comparison_document(reader, comparison), "compare"); });
  scenario.folder = Reader("", backends).folder();
  return scenario;
}

}  // namespace tandem::spec
