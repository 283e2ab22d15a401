#include "tandem/runner/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tandem/load/run.hpp"
#include "tandem/runner/expectation.hpp"
#include "tandem/runner/host.hpp"
#include "tandem/runner/words.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/tls/context.hpp"

namespace tandem::runner {
namespace {

/// For listeners, loops, logs and the runner's own files.
constexpr std::size_t spare_files = 32;

/// The most that any one process of a trial holds: the generator, or a server with its calls.
std::size_t files_needed(const spec::Point& point) {
  std::size_t most_calls = 0;
  for (const spec::Arm& arm : point.arms) {
    if (arm.kind != spec::Arm::Kind::model) continue;
    const std::size_t calls =
        spec::connections_of(point.load) * point.load.streams * calls_at_once(arm.server.service);
    most_calls =
        std::max(most_calls, std::min(calls, arm.server.client_connections.value_or(calls)));
  }
  return load::open_files_needed(point.load) + most_calls + spare_files;
}

/// Returns whether it changed the load.
bool fit_point(spec::Point& point, const std::string& scenario, std::uint64_t limit) {
  const std::size_t needed = files_needed(point);
  if (needed <= limit) return false;
  const std::size_t asked = spec::connections_of(point.load);
  if (!point.load.connections && spec::is_open_load(point.load)) {
    for (std::size_t fewer = asked * limit / needed; fewer > 0; fewer = fewer * 99 / 100) {
      point.load.connections = fewer;
      if (files_needed(point) <= limit) return true;
    }
  }
  throw spec::UsageError(fmt::format(
      "{} needs {} open files for {}{}, but the hard limit is {}. Raise it (ulimit -Hn), or lower "
      "load.connections",
      scenario, needed, words::count(asked, "connection"),
      point.needs_upstream ? " and their backend calls" : "", limit));
}

void require_means_for(const spec::Arm& arm, const spec::Scenario& scenario) {
  if (arm.kind == spec::Arm::Kind::model && !exists(server_program())) {
    throw spec::UsageError(fmt::format("{} needs {}, which is missing; run scripts/build",
                                       scenario.name, server_program().string()));
  }
  const bool is_cost = metric_named(scenario.metric).role == Metric::Role::cost;
  if (arm.kind == spec::Arm::Kind::url && is_cost) {
    throw spec::UsageError(
        fmt::format("{}: the metric {} cannot be measured for {}, which is a URL. Give it as a "
                    "command, or choose another metric",
                    scenario.name, scenario.metric, arm.name));
  }
}

}  // namespace

void read_recordings(std::span<spec::Scenario> scenarios) {
  for (spec::Scenario& scenario : scenarios) {
    for (spec::Point& point : scenario.points) point.load = load::with_recording(point.load);
  }
}

std::vector<std::string> fit_open_files(std::span<spec::Scenario> scenarios, std::uint64_t limit) {
  std::vector<std::string> messages;
  for (spec::Scenario& scenario : scenarios) {
    std::optional<std::size_t> fitted;
    for (spec::Point& point : scenario.points) {
      if (fit_point(point, scenario.name, limit)) fitted = point.load.connections;
    }
    if (!fitted) continue;
    messages.push_back(fmt::format("{} may open {}: the limit of {} open files allows no more.",
                                   scenario.name, words::count(*fitted, "connection"), limit));
  }
  return messages;
}

void require_means(std::span<const spec::Scenario> scenarios) {
  for (const spec::Scenario& scenario : scenarios) {
    for (const spec::Point& point : scenario.points) {
      if (point.load.engine == spec::Engine::wrk && !process::find_program("wrk")) {
        throw spec::UsageError(scenario.name + " needs wrk, which is not on PATH");
      }
      if (const spec::LoadSpec& load = point.load; !load.cacert.empty() || !load.cert.empty()) {
        // It throws for a bad file.
        tls::Context::client({.ca_file = load.cacert,
                              .certificate_file = load.cert,
                              .key_file = load.key.empty() ? load.cert : load.key});
      }
      for (const spec::Arm& arm : point.arms) require_means_for(arm, scenario);
    }
  }
}

}  // namespace tandem::runner
