#include "tandem/traces/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "names.hpp"
#include "scenario_text.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/document.hpp"

namespace tandem::traces {
namespace {

constexpr std::size_t most_routes = 40;
/// Tomcat's and HikariCP's defaults.
constexpr std::size_t usual_threads = 200;
constexpr std::size_t usual_connections = 10;
constexpr std::size_t largest_guess = 10'000;
constexpr double usual_rate = 10;
constexpr Percentiles tolerated = {0.10, 0.15, 0.15};
constexpr std::size_t few_requests = 100;

/// The busiest routes, up to `most`. The last then stands for all the rest.
std::vector<RouteModel> fit_routes(const Traffic& traffic, const Settings& settings,
                                   std::size_t most) {
  std::map<std::uint32_t, std::vector<const Request*>> by_number;
  for (const Request& request : traffic.requests)
    by_number[request.span.operation].push_back(&request);
  std::vector<std::pair<Operation, std::vector<const Request*>>> routes;
  routes.reserve(by_number.size());
  for (auto& [number, requests] : by_number)
    routes.emplace_back(traffic.operations[number], std::move(requests));
  std::ranges::stable_sort(routes, std::greater(),
                           [](const auto& route) { return route.second.size(); });
  if (routes.size() > most) {
    auto& [operation, rest] = routes[most - 1];
    operation = {"GET", "/~other"};
    for (std::size_t at = most; at < routes.size(); ++at) {
      rest.insert(rest.end(), routes[at].second.begin(), routes[at].second.end());
    }
    routes.resize(most);
  }
  std::vector<RouteModel> models;
  models.reserve(routes.size());
  for (auto& [operation, requests] : routes) {
    models.push_back(fit_route(operation, std::move(requests), settings.cpu, traffic.operations));
  }
  return models;
}

/// Requests a second, without the pauses between separate recordings. None if too few tell.
std::optional<double> traced_rate(const std::deque<Request>& requests) {
  std::vector<double> gaps;
  for (std::size_t at = 1; at < requests.size(); ++at) {
    gaps.push_back(static_cast<double>(requests[at].span.start - requests[at - 1].span.start) /
                   1e9);
  }
  if (gaps.empty()) return std::nullopt;
  const double pause = std::max(300.0, 100 * Sample(gaps).at(0.9));
  std::erase_if(gaps, [pause](double gap) { return gap > pause; });
  double seconds = 0;
  for (const double gap : gaps) seconds += gap;
  return seconds < 1e-3 ? std::nullopt : std::optional(static_cast<double>(gaps.size()) / seconds);
}

void set_rate(const Traffic& traffic, const Settings& settings, ServiceModel& service) {
  const std::optional<double> traced = traced_rate(traffic.requests);
  service.rate = traced ? *traced / settings.sampled.value_or(1) : usual_rate;
  if (!traced) {
    service.rate_guess = "a guess: the traces are too few to show a rate";
  } else if (!settings.sampled) {
    service.rate_guess = "a guess that every request was traced; --sampled sets the share";
  }
}

/// A guess leaves room for the traced load, which a pool that was too small could not have served.
PoolSize pool_for(std::optional<std::size_t> given, std::size_t usual, double busy,
                  const std::string& name, std::vector<std::string>& warnings) {
  const double ample = std::min(std::ceil(2 * busy), static_cast<double>(largest_guess));
  const PoolSize pool{given.value_or(std::max(usual, static_cast<std::size_t>(ample))), !given};
  if (busy > 0.7 * static_cast<double>(pool.size)) {
    warnings.push_back(fmt::format(
        "the load keeps {} of {} {} busy, so a run will queue where the simulation did not.",
        short_number(busy), pool.size, name));
  }
  return pool;
}

void set_pools(const Traffic& traffic, const Settings& settings, ServiceModel& service,
               std::vector<std::string>& warnings) {
  const double per_ns = service.rate / static_cast<double>(service.requests) / 1e9;
  double threads = 0;
  for (const Request& request : traffic.requests) {
    threads += static_cast<double>(request.span.end - request.span.start) * per_ns;
  }
  service.threads = pool_for(settings.pool, usual_threads, threads, "threads", warnings);

  std::map<std::string, double> busy;
  for (const RouteModel& route : service.routes) {
    for (const Variant& variant : route.variants) {
      each_timed_step(variant.steps, [&](const Step& step, double runs) {
        if (step.kind != Step::Kind::use) return;
        busy[step.resource] += step.time.mean() * runs * variant.requests * per_ns;
      });
    }
  }
  const auto& given = settings.database_pools;
  std::vector<std::string> names;
  for (const auto& [name, units] : busy) {
    const auto found = given.find(given.contains(name) ? name : "");
    service.resources[name] =
        pool_for(found == given.end() ? std::nullopt : std::optional(found->second),
                 usual_connections, units, "connections to " + name, warnings);
    names.push_back(name);
  }
  for (const auto& [name, size] : given) {
    if (name.empty() && busy.empty())
      warnings.emplace_back("--db-pool has no effect: there are no queries.");
    if (name.empty() || busy.contains(name)) continue;
    throw spec::UsageError(
        fmt::format("--db-pool: the traces have no database \"{}\"; they have {}", printable(name),
                    names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
  }
}

std::string table_of_fit(const ServiceModel& service, std::vector<std::string>& warnings) {
  static constexpr std::array names = {"p50", "p90", "p99"};
  const auto shown = [](double ns) {
    return spec::format_duration(spec::Duration(std::llround(ns)));
  };
  std::string text = fmt::format("{:>9}", "Requests");
  for (const char* name : names) text += fmt::format("  {:>6} traces  {:>8}", name, "model");
  text += "  Route\n";
  std::size_t thin = 0;
  for (const RouteModel& route : service.routes) {
    text += fmt::format("{:9}", route.requests);
    for (std::size_t at = 0; at < names.size(); ++at) {
      const double traced = route.traced[at];
      const double simulated = route.simulated[at];
      text += fmt::format("  {:>13}  {:>8}", shown(traced), shown(simulated));
      if (std::abs(simulated - traced) <= tolerated[at] * traced + 1000) continue;
      warnings.push_back(fmt::format("the {} of {} {} is {} in the model, and {} in the traces.",
                                     names[at], route.method, route.path, shown(simulated),
                                     shown(traced)));
    }
    text += fmt::format("  {} {}\n", route.method, route.path);
    thin += route.requests < few_requests ? 1 : 0;
  }
  if (thin > 0) {
    warnings.push_back(fmt::format("{} of {} routes had under {} requests, too few to show a tail.",
                                   thin, service.routes.size(), few_requests));
  }
  return text;
}

/// Leaves room for the user's edits.
bool is_within_limits(const std::string& scenario) {
  const auto dots = static_cast<std::size_t>(std::ranges::count(scenario, '.'));
  return scenario.size() < spec::document::max_file_size / 2 && dots < spec::document::max_dots / 2;
}

}  // namespace

Imported import_scenario(Export traces, const Settings& settings) {
  const Traffic traffic = traffic_of(std::move(traces), settings.service);
  for (std::size_t most = most_routes;; most /= 2) {
    ServiceModel service{.name = traffic.service,
                         .requests = traffic.requests.size(),
                         .routes = fit_routes(traffic, settings, most),
                         .cpu_guessed = !settings.cpu};
    std::vector<std::string> warnings;
    const std::string table = table_of_fit(service, warnings);
    set_rate(traffic, settings, service);
    set_pools(traffic, settings, service, warnings);
    std::string scenario = scenario_text(service);
    if (most > 1 && !is_within_limits(scenario)) continue;

    std::string summary =
        fmt::format("{}: {} request{}, modelled at {} a second.\n", service.name, service.requests,
                    service.requests == 1 ? "" : "s", short_number(service.rate));
    for (const std::string& note : traffic.notes) summary += note + '\n';
    summary += '\n' + table + '\n';
    for (const std::string& warning : warnings) summary += "Warning: " + warning + '\n';
    return {std::move(scenario), std::move(summary)};
  }
}

}  // namespace tandem::traces
