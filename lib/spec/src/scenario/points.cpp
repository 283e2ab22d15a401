#include "points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "arms.hpp"
#include "database_reader.hpp"
#include "edit.hpp"
#include "hosts_reader.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"
#include "traffic_reader.hpp"

namespace tandem::spec::document {
namespace {

constexpr std::size_t max_points = 1000;
constexpr std::size_t max_expanded_size = std::size_t{16} << 20;
constexpr std::uint64_t max_files_size = std::uint64_t{4} << 30;

/// Returns whether the warm-up is `auto`, where the table has one.
std::optional<bool> read_load(Reader& reader, const Value& root, std::string_view metric,
                              Point& point) {
  const Value none{.key = "load"};
  const Value& table = root.find("load") ? *root.find("load") : none;
  LoadSpec& load = point.load = {.mix = read_requests(reader, root)};
  read_journeys(reader, root, load);
  const std::size_t from_routes = load.mix.size();
  load.warmup = std::chrono::seconds(1);
  std::optional<bool> auto_warmup;
  Options options = load_options(load);
  std::ranges::find(options, "warmup", &Option::name)->set = [&](std::string_view text,
                                                                 Source source) {
    auto_warmup = text == "auto";
    if (!*auto_warmup) load.warmup = parse_duration(text, source);
  };
  reader.apply(table, options, {"tls"});
  if (load.request.body) reader.count_body(table, load.request.body->bytes().size());
  for (const RequestSpec& request : std::span(load.mix).subspan(from_routes)) {
    if (request.body) reader.count_body(table, request.body->bytes().size());
  }
  if (const Value* seed = table.find("seed")) {
    seed->refuse("each round has a seed of its own; give --seed to the command instead");
  }
  if (auto_warmup != false) load.warmup = std::max(load.warmup, pauses_of(load));
  if (!load.duration && !load.requests && load.stages.empty() && load.user_stages.empty() &&
      load.replay.empty()) {
    load.duration = std::max<Duration>(std::chrono::seconds(2), 3 * pauses_of(load));
    point.auto_window = metric != "capacity" && !needs_whole_window(load);
  }
  if (metric == "capacity") {
    if (!load.slo) table.refuse("the metric capacity needs an slo, as in \"p99<50ms\"");
    load.find_capacity = true;
  }
  if (load.journeys.empty() && load.replay.empty() &&
      std::ranges::all_of(load.mix, [](const auto& r) { return r.slow || r.background; })) {
    throw Mistake({}, "no route to measure; add a [[route]] with a path, such as \"/plaintext\"");
  }
  reader.learn_secrets(load);
  blaming(table, [&] { validate(load); });
  return auto_warmup;
}

std::vector<GeneratedFile> read_files(Reader& reader, const Value& table) {
  const auto fit = [](char c) { return text::is_word_character(c) || c == '-' || c == '.'; };
  std::vector<GeneratedFile> files;
  std::uint64_t total = 0;
  for (const Value& entry : table.entries()) {
    if (entry.kind == Value::Kind::table) entry.refuse("a name with a dot goes in quotes");
    if (entry.key.empty() || entry.key.size() > 255 || entry.key[0] == '.' ||
        !std::ranges::all_of(entry.key, fit)) {
      entry.refuse("a file's name holds letters, digits, _, - and ., and starts with no dot");
    }
    const std::uint64_t size = blaming(entry, [&] { return parse_size(reader.text(entry)); });
    if (size > max_files_size - total) entry.refuse("the files together pass the limit of 4 GiB");
    total += size;
    files.push_back({entry.key, size});
  }
  return files;
}

void check_load_for(const Arm& arm, const Value& name, const LoadSpec& load) {
  if (load.engine == Engine::wrk && (arm.tls || arm.url.starts_with("https://")) &&
      !arm.takes_certificate() && !load.insecure) {
    name.refuse(fmt::format("wrk cannot check the certificate of {}: set insecure", arm.name));
  }
  if (!arm.multiplex) return;
  const bool is_fixed = load.connections || !is_open_load(load);
  if (is_fixed && connections_of(load) % *arm.multiplex != 0) {
    name.refuse(fmt::format("the multiplex of {} must divide the load's {} connections", arm.name,
                            connections_of(load)));
  }
  blaming(name, [&] { validate(load_for(arm, load)); });
}

Point read_point(Reader& reader, const Value& root, std::string_view metric) {
  Point point;
  ServerSpec unused;
  if (const Value* server = root.find("server"))
    reader.apply(*server, server_options(unused, reader.backends()));
  const Service service = read_service(reader, root);
  const std::optional<bool> auto_warmup = read_load(reader, root, metric, point);
  const bool calls = !steps_of<step::Call>(service).empty();
  const Value* files = root.find("files");
  if (files) point.files = read_files(reader, *files);
  for (const Value& name : arm_names(root)) {
    Arm& arm = point.arms.emplace_back(read_arm(reader, root, name, service));
    // A load's warm-up may have been chosen for the C++ models, and would leave a JVM cold.
    const bool is_spring = arm.server.model && traits_of(*arm.server.model).is_spring;
    if (!arm.warmup) {
      arm.auto_warmup |= is_spring || auto_warmup.value_or(arm.kind != Arm::Kind::model);
    }
    check_load_for(arm, name, point.load);
    if (files && !arm.server.files.empty()) files->refuse("cannot go with a server's own files");
    for (const auto check : reader.backends().checks) check(reader, root, arm, metric, point.load);
    if (calls && arm.kind == Arm::Kind::model && arm.server.upstream.empty()) {
      point.needs_upstream = true;
    }
  }
  point.database = database_of(reader, root, point);
  if (point.database) {
    for (Arm& arm : point.arms) arm.server.database_kind = point.database->kind;
  }
  read_hosts(reader, root, point);
  return point;
}

/// A lone `m` is minutes and a lone `M` is millions, so counts are tried first.
std::optional<double> magnitude_of(const std::string& text) {
  using Parser = double (*)(const std::string&);
  static constexpr Parser parsers[] = {
      [](const std::string& t) { return t == "0" ? 0 : parse_rate(t); },
      [](const std::string& t) {
        return std::chrono::duration<double>(parse_duration(t, Source::file)).count();
      },
      [](const std::string& t) { return static_cast<double>(parse_size(t)); },
      [](const std::string& t) { return parse_share(t); }};
  for (const Parser parser : parsers) {
    try {
      return parser(text);
    } catch (const UsageError&) {
      continue;
    }
  }
  return std::nullopt;
}

Param param_of(const Value& value, const std::string& text) {
  Param param{value.key, text, magnitude_of(text)};
  if (value.kind != Value::Kind::literal || text != value.text) return param;
  const char* end = text.data() + text.size();
  if (std::int64_t whole = 0; std::from_chars(text.data(), end, whole).ptr == end) {
    param.value = whole;
  } else if (text == "true" || text == "false") {
    param.value = text == "true";
  } else if (param.magnitude) {
    param.value = *param.magnitude;
  }
  return param;
}

void check_axis(const Value& axis, std::vector<std::string> tables) {
  tables.insert(tables.begin(), {"load", "server", "arm", "resource", "route", "step", "auth",
                                 "files", "hosts", "journey", "data"});
  const std::string table = axis.key.substr(0, axis.key.find('.'));
  if (std::ranges::count(tables, table) == 0) {
    axis.refuse("a swept key starts with a table's name" + text::nearest_hint(table, tables));
  }
  if (table == axis.key) axis.refuse("name a key in the table, as in \"load.connections\"");
  if (axis.elements().empty()) axis.refuse("has no values");
  std::set<std::string> seen;
  for (const Value& value : axis.elements()) {
    if (!value.is_scalar()) value.refuse("a sweep takes single values, not lists or tables");
    refuse_if_masked(value);
    if (!seen.insert(value.text).second) value.refuse("the same value comes twice");
  }
}

std::size_t count_points(const Reader& reader, const Value& sweep) {
  std::size_t count = 1;
  std::set<std::string> keys;
  for (const Value& axis : sweep.items) {
    check_axis(axis, reader.backends().tables);
    if (!keys.insert(axis.key).second) axis.refuse("is swept twice");
    count *= axis.elements().size();
    if (count > max_points)
      axis.refuse(fmt::format("more than the limit of {} points", max_points));
  }
  return count;
}

std::vector<const Value*> combination(const Value& sweep, std::size_t index) {
  std::vector<const Value*> values(sweep.items.size());
  for (std::size_t i = values.size(); i-- > 0;) {
    const auto choices = sweep.items[i].elements();
    values[i] = &choices[index % choices.size()];
    index /= choices.size();
  }
  return values;
}

/// What stands for each swept value in the results.
std::map<const Value*, Param> params_of(const Reader& reader, const Value& sweep) {
  std::map<const Value*, Param> params;
  for (const Value& axis : sweep.items) {
    std::vector<std::string> originals;
    std::vector<std::string> shown;
    for (const Value& value : axis.elements()) {
      originals.push_back(value.text);
      shown.push_back(reader.redacted(value));
    }
    tell_apart(originals, shown);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      params[&axis.elements()[i]] = param_of(axis.elements()[i], shown[i]);
    }
  }
  return params;
}

}  // namespace

std::vector<Point> read_points(Reader& reader, const Value& root, std::string_view metric) {
  const Value& sweep = root.require("sweep");
  const std::size_t count = count_points(reader, sweep);
  Value base = root;
  base.erase("sweep");
  const std::size_t size = reader.write_whole(base).size();
  if (count * arm_names(base).size() * size > max_expanded_size) {
    sweep.refuse("the file's size times its points and arms passes the limit of 16 MiB");
  }
  std::vector<Point> points;
  for (std::size_t i = 0; i < count; ++i) {
    Value document = base;
    for (const Value* value : combination(sweep, i)) assign(document, value->key, *value);
    points.push_back(read_point(reader, document, metric));
  }
  // Only now are all the secrets known.
  const std::map<const Value*, Param> params = params_of(reader, sweep);
  for (std::size_t i = 0; i < count; ++i) {
    for (const Value* v : combination(sweep, i)) points[i].params.push_back(params.at(v));
    name_requests(reader.redactor(), points[i].load);
  }
  return points;
}

}  // namespace tandem::spec::document
