#include "loading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "aim.hpp"
#include "measurement.hpp"
#include "tandem/net/address.hpp"
#include "tandem/wrk/run.hpp"

namespace tandem::runner {
namespace {

using namespace std::chrono_literals;

/// Ends early when the watcher says so or the server dies.
load::Result run_watched(const Loading& loading, const spec::LoadSpec& load,
                         load::Control control) {
  std::atomic<bool> stop = false;
  control.stop = &stop;
  control.cpus = loading.cpus;
  control.on_progress = [&](const load::Progress&) {
    if (!loading.watcher.keep_going() || loading.server.ending()) stop = true;
  };
  control.on_wait = [&] { control.on_progress({}); };
  load::Result result = wrk::run_on_either_engine(load, control);
  if (!loading.watcher.keep_going()) throw Interrupted();
  return result;
}

load::Result ask_once(const Loading& loading, spec::RequestSpec request, spec::Duration timeout) {
  request.background = false;
  const spec::LoadSpec once{.url = loading.load.url,
                            .mix = {std::move(request)},
                            .connections = 1,
                            .http2 = loading.load.http2,
                            .cacert = loading.load.cacert,
                            .insecure = loading.load.insecure,
                            .requests = 1,
                            .timeout = timeout};
  return run_watched(loading, once, {});
}

/// A GET, so that asking changes nothing, with the headers that all requests share.
spec::RequestSpec ready_request(const Loading& loading) {
  const std::string& ready = loading.arm.ready;
  return {.method = "GET",
          .path = ready.empty() ? spec::requests_of(loading.load).front().path
                                : path_below(loading.load.url, ready),
          .headers = loading.load.request.headers};
}

bool was_answered(const load::Result& result) {
  return !result.status.empty() || !result.first_byte.empty();
}

std::string what_came_of(const load::Result& result) {
  if (!result.status.empty()) return fmt::format("status {}", result.status.begin()->first);
  return result.io_errors.empty() ? "no reply" : result.io_errors.begin()->first;
}

/// Whether requests were going unanswered when the window ended. Under closed load a hang costs
/// each connection one request only, so any such failure counts.
bool fell_silent(const load::Result& result, const spec::LoadSpec& load) {
  if (result.requests.timeout + result.requests.unsent + result.requests.io_error == 0) {
    return result.engine == spec::Engine::wrk;  // wrk does not count a request that hangs.
  }
  return !spec::is_open_load(load) || result.series.empty() || result.series.back().ok == 0;
}

/// An overloaded server may need a while to work off its queue, and is alive all the same.
void require_sign_of_life(const Loading& loading) {
  Server& server = loading.server;
  const spec::Duration patience = std::max<spec::Duration>(loading.load.timeout, 5s);
  server.ask_for_counters();
  const auto before = server.take_counters();
  const load::Result result = ask_once(loading, ready_request(loading), patience);
  if (was_answered(result) || server.ending(100ms)) return;
  server.ask_for_counters();
  const auto after = server.take_counters();
  if (before && after && counters_between(*before, *after).served_rps > 0) return;
  throw server.failure(fmt::format("stopped answering: a request after the window got {}",
                                   result.requests.timeout > 0
                                       ? "no reply in " + spec::format_duration(patience)
                                       : what_came_of(result)));
}

void require_no_crash(const Loading& loading) {
  if (const auto how = loading.server.ending()) {
    throw loading.server.failure("crashed under load: it " + *how);
  }
  if (const auto how = loading.backend != nullptr ? loading.backend->ending() : std::nullopt) {
    throw TrialEnded(Status::spoiled, "the backend " + *how);
  }
}

std::vector<pid_t> backend_keepers(const Loading& loading) {
  std::vector<pid_t> keepers;
  if (const auto keeper = loading.backend ? loading.backend->keeper() : std::nullopt) {
    keepers.push_back(*keeper);
  }
  for (const Companion* companion : loading.companions) {
    if (const auto keeper = companion->keeper()) keepers.push_back(*keeper);
  }
  return keepers;
}

}  // namespace

void await_ready(const Loading& loading) {
  const auto began = std::chrono::steady_clock::now();
  const spec::RequestSpec request = ready_request(loading);
  const std::string target = net::parse_url(loading.load.url).authority + request.path;
  for (bool told = false;;) {
    const spec::Duration timeout = std::max<spec::Duration>(loading.load.timeout, 1s);
    const load::Result result =
        ask_once(loading, request, std::min(timeout, loading.arm.ready_timeout));
    if (loading.arm.ready.empty() ? was_answered(result) : result.requests.ok > 0) return;
    if (const auto how = loading.server.ending()) {
      throw loading.server.failure("did not start: it " + *how);
    }
    if (!result.obstacle.empty()) {
      throw loading.server.failure("cannot be loaded. " + result.obstacle);
    }
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited >= loading.arm.ready_timeout) {
      throw NeverReady(loading.server.failure(fmt::format(
          "was not ready after {}: {} gave {}", spec::format_duration(loading.arm.ready_timeout),
          target, what_came_of(result))));
    }
    if (waited > 10s && !std::exchange(told, true)) {
      loading.watcher.say(presentable(fmt::format("Still waiting for {} at {} ({}).",
                                                  loading.arm.name, target, what_came_of(result)),
                                      loading.redactor));
    }
    std::this_thread::sleep_for(20ms);
  }
}

Measurement measure(const Loading& loading) {
  std::optional<Window> window;
  ServerSide latest;
  // A search opens a window for each rate, and reports the highest that met the objective.
  std::map<double, ServerSide> met_at;
  load::Control control;
  control.on_window_start = [&] {
    window.emplace(loading.server, loading.server_cpus, backend_keepers(loading),
                   loading.backend ? loading.backend->remote() : nullptr);
    for (Companion* companion : loading.companions) companion->on_window_start();
  };
  control.on_window_end = [&] {
    latest = window->close();
    for (Companion* companion : loading.companions) companion->on_window_end();
  };
  control.on_capacity_step = [&](const load::Capacity::Step& step) {
    if (step.met) met_at[step.rate] = latest;
  };
  load::Result result = run_watched(loading, loading.load, control);
  if (latest.out_of_threads && met_at.empty()) {
    throw TrialEnded(Status::spoiled,
                     "the system allowed no more threads; raise ulimit -u, or the pids.max of the "
                     "container or service");
  }
  require_no_crash(loading);
  if (result.generator.limit == load::Limit::lost_rank) {
    throw TrialEnded(Status::spoiled, result.obstacle);
  }
  if (fell_silent(result, loading.load)) require_sign_of_life(loading);
  if (result.engine == spec::Engine::wrk) {
    // wrk shows no reply, so one more request finds out whether the arms answer alike.
    const auto request = spec::requests_of(loading.load).front();
    result.routes = ask_once(loading, request, loading.load.timeout).routes;
    static_cast<load::Figures&>(result.routes.at(0)) = result;
  }
  require_no_crash(loading);
  return measurement_of(result, met_at.empty() ? latest : met_at.rbegin()->second,
                        loading.redactor);
}

}  // namespace tandem::runner
