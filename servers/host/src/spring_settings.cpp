#include "spring_settings.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <filesystem>

#include "tandem/app/backend.hpp"
#include "tandem/app/work.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/http/route_pattern.hpp"

namespace tandem::host {
namespace {

namespace json = boost::json;
namespace step = spec::step;

std::int64_t nanos(spec::Duration time) { return std::chrono::nanoseconds(time).count(); }

/// Java has no unsigned type, and reads the same 64 bits.
std::int64_t as_long(std::uint64_t number) { return static_cast<std::int64_t>(number); }

json::array list_of(const auto& items, const auto& describe) {
  json::array list;
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

json::object time_json(const spec::Time& time) {
  json::object described{{"mean", nanos(time.mean)},
                         {"exponential", time.exponential},
                         {"slowShare", time.slow_share},
                         {"slow", nanos(time.slow)}};
  if (time.quantiles) {
    const auto piece = [](const auto& each) {
      return json::object{{"x", each.x}, {"ns", each.ns}, {"slope", each.slope}};
    };
    described["quantiles"] = {{"pieces", list_of(time.quantiles->pieces(), piece)},
                              {"longest", nanos(spec::longest_step)}};
  }
  return described;
}

json::object pattern_json(const std::string& method, std::string_view path) {
  const http::RoutePattern pattern(method, path);
  const auto segment = [](const std::string& text) {
    return http::is_variable(text) ? json::value() : json::value(text);
  };
  return {{"method", method},
          {"segments", list_of(pattern.segments, segment)},
          {"matchesBelow", pattern.matches_below}};
}

json::object part_json(const spec::TextPart& part) {
  json::object described{{"literal", part.literal}};
  if (const auto& variable = part.variable) {
    described["variable"] = {{"random", variable->random},
                             {"least", as_long(variable->least)},
                             {"most", as_long(variable->most)}};
  }
  return described;
}

json::object resource_json(const spec::Resource& resource) {
  return {{"name", resource.name}, {"size", resource.size}};
}

/// The members that each kind of step has in `Step` of servers/spring.
struct StepJson {
  const app::Application& app;
  const app::JvmDatabase& database;

  json::array all(std::span<const spec::Step> steps) const {
    return list_of(steps, [this](const spec::Step& each) {
      json::object described = std::visit(*this, each.action);
      described["kind"] = name_of(each);
      described["failShare"] = each.fail_share;
      return described;
    });
  }

  json::object operator()(const app::OneOf<step::Cpu, step::Wait> auto& timed) const {
    return {{"time", time_json(timed.time)}};
  }
  json::object operator()(const step::Block& block) const {
    return {{"time", time_json(block.time)}, {"offload", block.offload}};
  }
  json::object operator()(const step::Use& use) const {
    return {{"time", time_json(use.time)}, {"resource", use.resource}};
  }
  json::object operator()(const step::Call& call) const {
    json::object options{{"timeout", nanos(call.timeout.value_or(app.upstream()->read_timeout))},
                         {"retries", call.retries},
                         {"fallback", call.fallback},
                         {"doneAfter", nanos(call.done_after)}};
    if (call.poll) options["poll"] = nanos(*call.poll);
    return {{"time", time_json(call.time)}, {"size", call.size}, {"call", options}};
  }
  json::object operator()(const step::Query& query) const {
    const app::JvmDatabase::Statement& statement = database.statements.at(query.sql);
    const auto parts = [](const auto& parameter) { return list_of(parameter, part_json); };
    const json::object described{{"jdbc", statement.jdbc},
                                 {"order", json::value_from(statement.order)},
                                 {"r2dbc", statement.r2dbc},
                                 {"sleeps", query.sql.empty()},
                                 {"params", list_of(query.params, parts)}};
    return {{"time", time_json(query.time)}, {"query", described}};
  }
  json::object operator()(const step::Parallel& parallel) const {
    return {{"branches", list_of(parallel.branches, [this](auto& steps) { return all(steps); })}};
  }
  json::object operator()(const step::Repeat& repeat) const {
    return {{"count", repeat.count}, {"steps", all(repeat.steps)}};
  }
  json::object operator()(const app::OneOf<step::Reply, step::Write> auto& bytes) const {
    return {{"size", bytes.size}};
  }
  json::object operator()(const step::Stream& events) const {
    return {{"count", std::min<std::uint64_t>(events.items, INT64_MAX)},
            {"interval", nanos(events.interval)},
            {"size", events.size}};
  }
  json::object operator()(const step::Flush&) const { return {}; }
  json::object operator()(const step::Send&) const {
    throw std::logic_error("a send step was not refused");
  }
};

app::JvmDatabase jvm_database(const spec::ServerSpec& server) {
  if (!server.database) return {};
  const auto& known = backends::registered<app::BackendRegistry>().jvm_databases;
  const auto found = known.find(server.database_kind);
  if (found != known.end()) return found->second(server);
  throw spec::UsageError(fmt::format("{} does not support the database kind {}",
                                     name_of(*server.model), server.database_kind));
}

/// Each stack reads only its own.
std::map<std::string, std::string> spring_properties(const spec::ServerSpec& server) {
  const auto millis = [](spec::Duration time) {
    return fmt::format("{}ms", std::chrono::ceil<std::chrono::milliseconds>(time).count());
  };
  const std::string database_pool = std::to_string(server.database_pool);
  const std::string max_header = fmt::format("{}B", server.max_header);
  std::map<std::string, std::string> properties{
      {"server.address", server.host},
      {"server.port", std::to_string(server.port)},
      {"server.max-http-request-header-size", max_header},
      {"server.netty.max-initial-line-length", max_header},
      {"server.netty.idle-timeout", millis(server.idle_timeout)},
      {"server.tomcat.keep-alive-timeout", millis(server.idle_timeout)},
      {"server.tomcat.connection-timeout", millis(server.io_timeout)},
      {"server.tomcat.threads.max", std::to_string(server.pool)},
      {"server.tomcat.threads.min-spare", std::to_string(std::min<std::size_t>(server.pool, 10))},
      {"spring.threads.virtual.enabled",
       server.model == spec::Model::spring_virtual ? "true" : "false"},
      {"spring.datasource.hikari.maximum-pool-size", database_pool},
      {"spring.r2dbc.pool.initial-size", database_pool},
      {"spring.r2dbc.pool.max-size", database_pool}};
  if (!server.cert.empty()) {
    properties["server.ssl.certificate"] = std::filesystem::absolute(server.cert);
    properties["server.ssl.certificate-private-key"] = std::filesystem::absolute(server.key);
  }
  return properties;
}

}  // namespace

std::string spring_settings(const app::Application& app) {
  const spec::ServerSpec& server = app.spec();
  if (!server.files.empty() && !std::filesystem::is_directory(server.files)) {
    throw spec::UsageError("cannot open the folder " + server.files);
  }
  const spec::Service& service = server.service;
  app::JvmDatabase database = jvm_database(server);
  database.properties.merge(spring_properties(server));
  const StepJson steps{app, database};
  const auto route = [&steps](const spec::ServedRoute& each) {
    const app::Phases phases(each.steps);
    return json::object{{"pattern", pattern_json(each.method, each.path)},
                        {"before", steps.all(phases.before)},
                        {"inParts", steps.all(phases.in_parts)},
                        {"replySize", phases.reply_size},
                        {"contentType", phases.content_type}};
  };
  const auto rule = [](const spec::Authorisation::Rule& each) {
    return json::object{{"pattern", pattern_json("", each.path)}, {"role", each.role}};
  };
  const auto user = [](const spec::Authorisation::User& each) {
    return json::object{
        {"name", each.name}, {"password", each.password}, {"roles", json::value_from(each.roles)}};
  };
  return json::serialize(json::object{
      {"model", name_of(*server.model)},
      {"reactive", !traits_of(*server.model).handlers_block},
      {"seed", as_long(server.seed)},
      {"trace", server.trace},
      {"upstream", server.upstream.substr(0, server.upstream.find_last_not_of('/') + 1)},
      {"files", server.files},
      {"fanoutPool", json::value_from(server.fanout_pool)},
      {"offloadPool", json::value_from(server.offload_pool)},
      {"clientConnections", json::value_from(server.client_connections)},
      {"maxStreams", server.max_streams},
      {"drainTimeout", nanos(server.drain_timeout)},
      {"database", server.database ? resource_json(service.resources.back()) : json::value()},
      {"resources", list_of(service.resources, resource_json)},
      {"routes", list_of(service.routes, route)},
      {"rules", list_of(service.authorisation.rules, rule)},
      {"users", list_of(service.authorisation.users, user)},
      {"lookup", time_json(service.authorisation.lookup)},
      {"properties", json::value_from(database.properties)}});
}

}  // namespace tandem::host
