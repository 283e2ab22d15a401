#include "tandem/spec/reading/service_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

constexpr std::uint64_t max_resource_size = 1'000'000;
constexpr std::size_t max_routes = 1000;

std::span<const Value> elements_of(const Value& table, std::string_view key) {
  const Value* found = table.find(key);
  return found ? found->elements() : std::span<const Value>();
}

std::span<const Value> route_tables(const Value& root) {
  const auto routes = elements_of(root, "route");
  if (routes.size() > max_routes) {
    routes[max_routes].refuse(fmt::format("more than the limit of {} routes", max_routes));
  }
  return routes;
}

std::vector<Resource> read_resources(Reader& reader, const Value& root) {
  std::vector<Resource> resources;
  const Value* tables = root.find("resource");
  if (!tables) return resources;
  for (const Value& table : tables->entries()) {
    if (table.is_scalar()) table.refuse("a resource has a name, as in [resource.db]");
    Resource& resource = resources.emplace_back(Resource{.name = table.key});
    reader.apply(table, {{"size", "N", "", set_count(resource.size, 1, max_resource_size)}});
    table.require("size");
  }
  return resources;
}

Authorisation::User read_user(Reader& reader, const Value& table) {
  reader.apply(table, {}, {"name", "password", "roles"});
  Authorisation::User user{reader.text(table.require("name")),
                           reader.text(table.require("password"))};
  if (user.name.find(':') != std::string::npos) table.refuse("a user's name cannot hold a colon");
  for (const Value& role : elements_of(table, "roles")) user.roles.push_back(reader.text(role));
  return user;
}

Authorisation read_authorisation(Reader& reader, const Value& auth) {
  Authorisation result;
  apply_with_time(reader, auth, "lookup", result.lookup, {}, {"rules", "users"});
  for (const Value& table : auth.require("rules").elements()) {
    Authorisation::Rule& rule = result.rules.emplace_back();
    reader.apply(table, {{"role", "ROLE", "", set_text(rule.role)}}, {"path"});
    rule.path = read_path(reader, table.require("path"));
  }
  for (const Value& table : elements_of(auth, "users")) {
    Authorisation::User user = read_user(reader, table);
    if (std::ranges::count(result.users, user.name, &Authorisation::User::name) != 0) {
      table.refuse("a second user of this name");
    }
    result.users.push_back(std::move(user));
  }
  return result;
}

/// The method that the load will use: the route's, or else the load's, or else POST with a body.
std::string served_method(Reader& reader, const Value& route, const Value& root) {
  RequestSpec request;
  bool body = false;
  for (const Value* table : {root.find("load"), &route}) {
    if (!table) continue;
    if (const Value* method = table->find("method")) {
      reader.apply({.items = {*method}}, request_options(request));
    }
    body = body || table->find("body") || table->find("body_file") || table->find("body_size");
  }
  if (!request.method.empty()) return request.method;
  return body ? "POST" : "GET";
}

/// `path` with each segment in braces changed by `change`. The query stays as it is.
std::string with_parameters(std::string_view path, std::string (*change)(const std::string&)) {
  const std::size_t query = std::min(path.find('?'), path.size());
  std::string result;
  for (const std::string& segment : text::split(path.substr(1, query - 1), '/')) {
    const bool parameter = segment.starts_with('{') && segment.ends_with('}');
    result += '/' + (parameter ? change(segment) : segment);
  }
  return result.append(path.substr(query));
}

std::string pattern_of(const ServedRoute& route) {
  return route.method +
         with_parameters(route.path, [](const std::string&) { return std::string("{}"); });
}

/// `{id}` is asked for as 1, 2, 3 and so on; the load's own variables stay.
std::string requested_path(std::string_view served) {
  return with_parameters(served, [](const std::string& segment) {
    const bool is_the_loads = split_variables(segment).size() > 1 || segment == "{uuid}" ||
                              segment.find('.') != segment.npos;
    return is_the_loads ? segment : "{seq}";
  });
}

Options route_options(RequestSpec& request) {
  Options options = request_options(request);
  options.push_back({"weight", "N", "", set_weight(request.weight)});
  options.push_back({"slow", "", "", set_flag(request.slow)});
  options.push_back({"background", "", "", set_flag(request.background)});
  return options;
}

RequestSpec read_request(Reader& reader, const Value& route) {
  RequestSpec request;
  read_request_keys(reader, route, route_options(request), {"steps"}, request);
  if (route.find("steps")) request.path = requested_path(request.path);
  return request;
}

/// The server needs no header and no body, so it checks the keys and reads no value.
void check_route_keys(Reader& reader, const Value& route) {
  RequestSpec unused;
  std::vector<std::string> keys = {"name", "path", "steps", "headers"};
  for (const Option& option : route_options(unused)) keys.push_back(key_of(option));
  reader.apply(route, {}, std::move(keys));
}

}  // namespace

std::string read_path(Reader& reader, const Value& value) {
  std::string path = reader.text(value);
  if (!path.starts_with('/')) value.refuse("a path starts with /");
  const auto unfit = [](unsigned char c) { return c <= ' ' || c > '~' || c == '#'; };
  // A column's name may be in any script.
  const auto holds_unfit = [&](const TemplatePart& part) {
    return std::ranges::any_of(part.literal, unfit);
  };
  if (std::ranges::any_of(blaming(value, [&] { return split_template(path); }), holds_unfit)) {
    value.refuse("spaces, # and characters outside ASCII must be percent-encoded, as in %20");
  }
  return path;
}

Option::Setter set_weight(double& weight) {
  return [&weight](std::string_view text, Source) { weight = text == "0" ? 0 : parse_rate(text); };
}

void read_request_keys(Reader& reader, const Value& table, const Options& options,
                       std::vector<std::string> others, RequestSpec& request) {
  others.insert(others.begin(), {"name", "path"});
  reader.apply(table, options, std::move(others));
  const auto is_body = [](const Value& entry) { return entry.key.starts_with("body"); };
  if (std::ranges::count_if(table.items, is_body) > 1) {
    table.refuse("give only one of body, body_file and body_size");
  }
  if (const Value* name = table.find("name")) request.name = Reader::label(*name);
  request.path = read_path(reader, table.require("path"));
  blaming(table, [&] { return has_variables(request); });
}

Service read_service(Reader& reader, const Value& root) {
  Service service{.resources = read_resources(reader, root)};
  std::set<std::string> patterns;
  for (const Value& table : route_tables(root)) {
    check_route_keys(reader, table);
    const Value* steps = table.find("steps");
    if (!steps) continue;
    const std::string path = read_path(reader, table.require("path"));
    ServedRoute route{served_method(reader, table, root), path.substr(0, path.find('?')),
                      read_steps(reader, *steps, service.resources)};
    if (!patterns.insert(pattern_of(route)).second) {
      table.refuse(fmt::format("{} {} has steps already; to ask for it again, leave these out",
                               route.method, route.path));
    }
    service.routes.push_back(std::move(route));
  }
  if (const Value* auth = root.find("auth")) {
    service.authorisation = read_authorisation(reader, *auth);
  }
  for (const auto read : reader.backends().readers) read(reader, root, service);
  return service;
}

std::vector<RequestSpec> read_requests(Reader& reader, const Value& root) {
  std::vector<RequestSpec> requests;
  for (const Value& table : route_tables(root)) {
    RequestSpec request = read_request(reader, table);
    if (request.body) reader.count_body(table, request.body->bytes().size());
    if (request.weight > 0) requests.push_back(std::move(request));
  }
  return requests;
}

}  // namespace tandem::spec::document
