#include "turn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "tandem/net/address.hpp"
#include "tandem/wrk/run.hpp"
#include "window.hpp"

namespace tandem::runner {
namespace {

using namespace std::chrono_literals;

constexpr spec::Duration longest_hitch = 200ms;
/// After this, a wrong reply is taken for the server's answer, which the trial will count.
constexpr spec::Duration patience_for_good_reply = 5s;

/// `path` added to the path that `url` may have. `/` stands for the URL itself.
std::string path_below(const std::string& url, const std::string& path) {
  std::string base = net::parse_url(url).target;
  if (path.empty() || path == "/") return base;
  return base == "/" ? path : base + path;
}

/// Ends early when the observer says so or the server dies.
load::Result run_watched(const ActiveTrial& trial, const spec::LoadSpec& load,
                         load::Control control) {
  std::atomic<bool> stop = false;
  control.stop = &stop;
  control.cpus = trial.cpus;
  control.on_progress = [&](const load::Progress&) {
    if (!trial.observer.keep_going() || trial.server.ending()) stop = true;
  };
  control.on_wait = [&] { control.on_progress({}); };
  load::Result result = wrk::run_on_either_engine(load, control);
  if (!trial.observer.keep_going()) throw Interrupted();
  return result;
}

load::Result ask_once(const ActiveTrial& trial, spec::RequestSpec request, spec::Duration timeout) {
  request.background = false;
  const spec::LoadSpec once{.url = trial.load.url,
                            .mix = {std::move(request)},
                            .connections = 1,
                            .http2 = trial.load.http2,
                            .cacert = trial.load.cacert,
                            .insecure = trial.load.insecure,
                            .cert = trial.load.cert,
                            .key = trial.load.key,
                            .connect_to = trial.load.connect_to,
                            .unix_socket = trial.load.unix_socket,
                            .requests = 1,
                            .timeout = timeout};
  return run_watched(trial, once, {});
}

/// A GET, so that asking changes nothing, with the headers that all requests share.
spec::RequestSpec plain_request(const ActiveTrial& trial) {
  const std::string& ready = trial.arm.ready;
  spec::RequestSpec request{.method = "GET",
                            .path = ready.empty() ? spec::requests_of(trial.load).front().path
                                                  : path_below(trial.load.url, ready),
                            .headers = trial.load.request.headers};
  // Only a user has captures and rows.
  if (spec::has_named_values({.path = request.path}, "")) request.path.clear();
  std::erase_if(request.headers, [](const spec::Header& header) {
    return spec::has_named_values({.headers = {header}}, "");
  });
  return request;
}

/// Those of the load's own requests that change nothing, unless the arm names a path.
std::vector<spec::RequestSpec> ready_requests(const ActiveTrial& trial) {
  std::vector<spec::RequestSpec> requests = spec::requests_of(trial.load);
  std::erase_if(requests, [&](const spec::RequestSpec& one) {
    return !trial.arm.ready.empty() || one.background || one.path.empty() ||
           spec::has_named_values(one, "") || (one.method != "GET" && one.method != "HEAD");
  });
  return requests;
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
void require_sign_of_life(const ActiveTrial& trial) {
  Server& server = trial.server;
  const spec::Duration patience = std::max<spec::Duration>(trial.load.timeout, 5s);
  server.ask_for_stats();
  const auto before = server.take_stats();
  const load::Result result = ask_once(trial, plain_request(trial), patience);
  if (was_answered(result) || server.ending(100ms)) return;
  server.ask_for_stats();
  const auto counters = counters_between(before, server.take_stats());
  if (counters && counters->served_rps > 0) return;
  throw server.failure(fmt::format("stopped answering: a request after the window got {}",
                                   result.requests.timeout > 0
                                       ? "no reply in " + spec::format_duration(patience)
                                       : what_came_of(result)));
}

void require_no_crash(const ActiveTrial& trial) {
  if (const auto how = trial.server.ending()) {
    throw trial.server.failure("crashed under load: it " + *how);
  }
  if (const auto how = trial.upstream != nullptr ? trial.upstream->ending() : std::nullopt) {
    throw TrialEnded(Status::spoiled, "the backend " + *how);
  }
}

}  // namespace

spec::LoadSpec aimed_at(const std::string& url, spec::LoadSpec load) {
  load.url = url;
  const auto aim = [&](spec::RequestSpec& request) {
    request.name = spec::requests_of({.request = load.request, .mix = {request}}).back().name;
    request.path = path_below(url, request.path);
  };
  std::ranges::for_each(load.mix, aim);
  for (spec::Journey& journey : load.journeys) {
    for (spec::JourneyStep& step : journey.steps) {
      if (!step.think) aim(step.request);
    }
  }
  return load;
}

spec::Duration await_ready(const ActiveTrial& trial) {
  const auto began = std::chrono::steady_clock::now();
  std::vector<spec::RequestSpec> requests = ready_requests(trial);
  const bool is_stand_in = requests.empty() && trial.arm.ready.empty();
  if (requests.empty()) requests.push_back(plain_request(trial));
  std::optional<std::chrono::steady_clock::time_point> first_answer;
  bool told = false;
  for (std::size_t asked = 0;; ++asked) {
    const spec::RequestSpec& request = requests[asked % requests.size()];
    const std::string target = net::parse_url(trial.load.url).authority + request.path;
    const spec::Duration timeout = std::max<spec::Duration>(trial.load.timeout, 1s);
    const auto sent = std::chrono::steady_clock::now();
    const load::Result result =
        ask_once(trial, request, std::min(timeout, trial.arm.ready_timeout));
    const auto now = std::chrono::steady_clock::now();
    const unsigned status = result.status.empty() ? 0 : result.status.begin()->first;
    const bool is_unavailable = !was_answered(result) || (status >= 502 && status <= 504);
    if (!is_unavailable && !first_answer) first_answer = now;
    // A stream that outlasts the timeout has begun well, and a stand-in GET may rightly be refused.
    const bool is_good = result.requests.ok > 0 ||
                         (!result.first_byte.empty() && result.requests.timeout > 0) ||
                         (is_stand_in && !is_unavailable && (status < 500 || status == 501));
    if (is_good || (trial.arm.ready.empty() && !is_unavailable &&
                    now - *first_answer > patience_for_good_reply)) {
      return result.requests.ok > 0 ? now - sent : 0s;
    }
    if (const auto how = trial.server.ending()) {
      throw trial.server.failure("did not start: it " + *how);
    }
    if (!result.obstacle.empty()) {
      throw trial.server.failure("cannot be loaded. " + result.obstacle);
    }
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited >= trial.arm.ready_timeout) {
      throw NeverReady(trial.server.failure(fmt::format(
          "was not ready after {}: {} gave {}", spec::format_duration(trial.arm.ready_timeout),
          target, what_came_of(result))));
    }
    if (waited > 10s && !std::exchange(told, true)) {
      trial.observer.say(presentable(fmt::format("Still waiting for {} at {} ({}).", trial.arm.name,
                                                 target, what_came_of(result)),
                                     trial.redactor));
    }
    std::this_thread::sleep_for(20ms);
  }
}

Turn take_turn(const ActiveTrial& trial, const spec::LoadSpec& load, bool is_short) {
  const SuspensionWatch watch;
  std::optional<Window> window;
  Measurement latest;
  // A search opens a window for each rate, and reports the highest that met the objective.
  std::map<double, Measurement> met_at;
  load::Control control{.is_turn = is_short};
  control.on_window_start = [&] {
    window.emplace(trial);
    for (Backend* backend : trial.backends) backend->on_window_start(trial);
  };
  control.on_window_end = [&] {
    latest = window->close();
    for (Backend* backend : trial.backends) backend->on_window_end();
  };
  control.on_capacity_step = [&](const load::Capacity::Step& step) {
    if (step.met) met_at[step.rate] = latest;
  };
  load::Result result = run_watched(trial, load, control);
  const bool held_up = watch.was_suspended() || result.generator.stalled > 0s;
  if (window && window->out_of_threads() && met_at.empty()) {
    throw TrialEnded(Status::spoiled, out_of_threads_reason);
  }
  require_no_crash(trial);
  if (result.generator.limit == load::Limit::lost_rank) {
    throw TrialEnded(Status::spoiled, result.obstacle);
  }
  if (fell_silent(result, load)) require_sign_of_life(trial);
  if (result.engine == spec::Engine::wrk) {
    // wrk shows no reply, so one more request finds out whether the arms answer alike.
    const auto request = spec::requests_of(trial.load).front();
    result.routes = ask_once(trial, request, trial.load.timeout).routes;
    static_cast<load::Figures&>(result.routes.at(0)) = result;
  }
  require_no_crash(trial);
  return {std::move(result), met_at.empty() ? latest : met_at.rbegin()->second, held_up};
}

SuspensionWatch::SuspensionWatch()
    : last_awake_(std::chrono::steady_clock::now()), thread_([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        while (!pause.wait_for(lock, stop, 50ms, [&] { return stop.stop_requested(); })) {
          was_suspended_ = was_suspended();
          last_awake_ = std::chrono::steady_clock::now();
        }
      }) {}

bool SuspensionWatch::was_suspended() const {
  const auto last_awake = last_awake_.load();
  return was_suspended_ || std::chrono::steady_clock::now() - last_awake > longest_hitch;
}

}  // namespace tandem::runner
