#include "arm_run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tandem/load/run.hpp"
#include "tandem/runner/steadiness.hpp"

namespace tandem::runner {
namespace {

using namespace std::chrono_literals;
using spec::Duration;

constexpr Duration shortest_closed_window = 100ms;
constexpr Duration shortest_open_window = 500ms;
constexpr Duration long_window = 2s;
/// A few requests that hang must not stretch every turn.
constexpr Duration longest_tail = 2s;
constexpr std::size_t most_tries = 3;
/// Below a tenth of a core, the CPU time of a short turn tells of wake-ups more than of the work.
constexpr double least_cpu_us_per_s = 100'000;

Duration scaled(Duration time, double factor) {
  return std::chrono::duration_cast<Duration>(time * factor);
}

double seconds_of(Duration time) { return std::chrono::duration<double>(time).count(); }

/// The load at an even pace, with nothing beside it, from the engine that can time short windows.
spec::LoadSpec evened_out(spec::LoadSpec load) {
  const auto first_level = [](const std::vector<spec::Stage>& stages) {
    const auto first =
        std::ranges::find_if(stages, [](auto& one) { return one.from + one.to > 0; });
    return first->from > 0 ? first->from : first->to;
  };
  if (!load.stages.empty()) load.rate = first_level(load.stages);
  if (!load.user_stages.empty()) {
    load.connections = static_cast<std::size_t>(
        std::ceil(first_level(load.user_stages) / static_cast<double>(load.streams)));
  }
  if (load.recording) load = load::rehearsal_of(std::move(load));
  load.user_stages.clear();
  load.hold_connections = false;
  if (load.find_capacity) {
    load.rate.reset();
    load.arrival = spec::Arrival::uniform;
    load.connections = std::min<std::size_t>(spec::connections_of(load), 64);
  }
  std::erase_if(load.mix, [](const spec::RequestSpec& request) { return request.slow; });
  load.stages.clear();
  load.find_capacity = false;
  load.requests = load.read_rate = load.send_rate = std::nullopt;
  load.slow_clients = load.idle_connections = 0;
  load.slo.reset();
  load.engine = spec::Engine::native;
  return load;
}

}  // namespace

ArmRun::ArmRun(ActiveTrial trial, ServerHistory& history, Windows windows, Duration longest_warmup)
    : trial_(std::move(trial)),
      history_(history),
      windows_(windows),
      longest_warmup_(longest_warmup) {}

/// Each load draws and counts on from the one before it.
spec::LoadSpec ArmRun::next_load(spec::LoadSpec load) {
  load.seed += 3 * loads_made_++;  // Slow and idle clients take the two seeds in between.
  load.first_number = history_.next_number;
  return load;
}

/// The lead-in opens the connections and lets a first reply come back on each.
spec::LoadSpec ArmRun::sized(spec::LoadSpec load, Duration least_window) const {
  const bool has_tls = load.url.starts_with("https");
  const Duration tail = std::min(history_.p99, longest_tail);
  Duration lead_in = scaled(load.think + std::max(history_.mean, tail), 1.25);
  Duration window = std::max(3 * (history_.mean + load.think), tail);
  if (load.rate) {
    // Under overload the latency would grow with the window, and the window with it.
    lead_in = std::clamp<Duration>(lead_in, has_tls ? 500ms : 100ms, 1s + 2 * history_.quickest);
    window = std::clamp(window, shortest_open_window, long_window + 3 * history_.quickest);
    window = std::max(window, scaled(10s, 1 / *load.rate));
  } else {
    const auto connections = static_cast<Duration::rep>(spec::connections_of(load));
    lead_in += 10ms + connections * (has_tls ? 4ms : 200us);
  }
  load.warmup = std::max(lead_in, history_.least_lead_in);
  load.duration = std::max({window, least_window, 2 * load.warmup});
  if (load.engine == spec::Engine::wrk) {
    // It keeps no series from which waves could be evened out, and counts whole seconds.
    load.warmup = std::chrono::ceil<std::chrono::seconds>(load.warmup);
    load.duration =
        std::chrono::ceil<std::chrono::seconds>(std::max(*load.duration, 25 * history_.quickest));
  } else if (*load.duration < long_window || !load.interval) {
    load.interval = (*load.duration + 19ns) / 20;
  }
  return load;
}

void ArmRun::learn_from(const load::Result& result) {
  history_.next_number += result.numbers_used;
  if (result.latency.empty()) return;
  history_.mean = result.latency.mean();
  history_.p99 = result.latency.percentile(99);
  history_.quickest = result.quickest.value_or(history_.mean);
  // A short listen queue, for one, keeps connections waiting far longer than any reply takes.
  if (result.connections_starved > 0 && !trial_.load.rate) {
    history_.least_lead_in = std::clamp<Duration>(2 * history_.least_lead_in, 250ms, 2s);
  }
}

void ArmRun::await_server() {
  if (trial_.server.built_in()) return;
  const Duration reply = await_ready(trial_);
  if (!history_.is_warm) history_.mean = history_.quickest = reply;
}

void ArmRun::warm_up() {
  const spec::Arm& arm = trial_.arm;
  const bool is_cold = !std::exchange(history_.is_warm, true);
  if (is_cold && arm.warmup) trial_.load.warmup = *arm.warmup;
  const bool waits_for_steady = is_cold && arm.auto_warmup && !spec::uses_up_rows(trial_.load);
  if (windows_ == Windows::given && !waits_for_steady) return;

  ActiveTrial unobserved = trial_;
  unobserved.backends.clear();
  const spec::LoadSpec even = evened_out(trial_.load);
  // A recording of writes alone leaves nothing to warm up with.
  if (trial_.load.recording && even.mix.empty()) return;
  // Users log in anew in each slice, and must get through their journeys.
  const Duration slice = trial_.load.launcher.empty() && !spec::needs_whole_window(even)
                             ? shortest_closed_window
                             : std::max(long_window, 2 * spec::pauses_of(even));
  const auto began = std::chrono::steady_clock::now();
  std::vector<WarmupSample> samples;
  MixLatency latency;
  do {
    Turn turn = take_turn(unobserved, next_load(sized(even, slice)), true);
    warmup_ = std::chrono::steady_clock::now() - began;
    if (turn.held_up) {
      history_.next_number += turn.load.numbers_used;
      continue;
    }
    learn_from(turn.load);
    if (!waits_for_steady) continue;
    std::vector<MixLatency::Route> routes;
    routes.reserve(turn.load.routes.size());
    for (const load::RouteResult& route : turn.load.routes) {
      routes.push_back(
          {static_cast<double>(route.latency.count()), seconds_of(route.latency.mean()) * 1e6});
    }
    const Measurement seen = measurement_of({std::move(turn)}, unobserved);
    const auto cpu_us = metric_by_key("cpu_us_per_request")(seen);
    const bool is_busy = cpu_us > 0 && *cpu_us * seen.traffic.goodput_rps > least_cpu_us_per_s;
    Host* host = trial_.server.host();
    samples.push_back(
        {seconds_of(warmup_), routes.size() > 1 ? latency.after(routes) : seen.traffic.mean_us,
         is_busy ? cpu_us : std::nullopt, host != nullptr ? host->compiling_seconds() : 0});
    steady_ = is_steady(samples);
  } while (waits_for_steady ? steady_ != true && (warmup_ < longest_warmup_ || samples.size() == 1)
                            : warmup_ < trial_.load.warmup);
}

Duration ArmRun::wanted() const { return std::max(long_window, steady_ ? warmup_ / 3 : 0s); }

void ArmRun::measure() {
  for (std::size_t tries = 1;; ++tries) {
    spec::LoadSpec load = trial_.load;
    if (windows_ == Windows::short_) load = sized(load, shortest_closed_window);
    if (windows_ == Windows::long_) {
      load = sized(load, wanted());
      // Slow and idle clients come into place during the warm-up.
      if (load.slow_clients + load.idle_connections > 0)
        load.warmup = std::max(load.warmup, trial_.load.warmup);
    }
    Turn turn = take_turn(trial_, next_load(load), windows_ != Windows::given);
    // What a backend has seen of a window cannot be taken back.
    if (turn.held_up && tries < most_tries && trial_.backends.empty()) {
      history_.next_number += turn.load.numbers_used;
      ++redone_;
      continue;
    }
    if (windows_ == Windows::given) warmup_ += load.warmup;
    learn_from(turn.load);
    return turns_.push_back(std::move(turn));
  }
}

void ArmRun::measure_routes_alone() {
  spec::LoadSpec load = evened_out(trial_.load);
  std::erase_if(load.mix, [](const spec::RequestSpec& request) { return request.background; });
  for (spec::RequestSpec& request : load.mix) request.weight = 1;
  std::size_t routes = load.mix.size();
  for (spec::Journey& journey : load.journeys) {
    std::erase_if(journey.steps,
                  [](const spec::JourneyStep& step) { return step.think.has_value(); });
    for (spec::JourneyStep& step : journey.steps) step.once = step.once && !load.rate;
    journey.weight = 1;
    routes += journey.steps.size();
  }
  if (routes == 0) return;
  load.think_spread = {};
  // The one user never asks faster than the load itself would.
  load.think = load.rate ? scaled(1s, 1 / *load.rate)
                         : load.think / static_cast<Duration::rep>(spec::connections_of(load));
  load.connections = load.threads = load.pipeline = load.streams = 1;
  load.rate.reset();
  load.arrival = spec::Arrival::uniform;
  load.duration = load.interval = std::nullopt;
  load.warmup = {};
  load.launcher.clear();
  const auto in_window = mean_alone_ > 0s ? shortest_closed_window / (mean_alone_ + load.think) : 0;
  load.requests = std::max<std::uint64_t>(in_window, std::min<std::size_t>(4 * routes, 400));
  const Turn turn = take_turn(trial_, next_load(load), true);
  history_.next_number += turn.load.numbers_used;
  if (turn.held_up) return;
  mean_alone_ = turn.load.latency.mean();
  for (const load::RouteResult& route : turn.load.routes) alone_[route.name].merge(route.latency);
}

Measurement ArmRun::finish() {
  const std::size_t turns = turns_.size();
  const std::vector<load::RouteResult> routes = turns_.front().load.routes;
  Measurement measurement = measurement_of(std::move(turns_), trial_);
  for (std::size_t index = 0; index < routes.size(); ++index) {
    const stats::Histogram& alone = alone_[routes[index].name];
    if (!alone.empty()) measurement.routes[index].alone_us = seconds_of(alone.percentile(50)) * 1e6;
  }
  measurement.warmup_s = seconds_of(warmup_);
  measurement.steady = steady_;
  if (steady_ == false && measurement.capacity_rps) measurement.capacity_is_lower_bound = true;
  if (windows_ != Windows::given) measurement.turns = turns;
  measurement.turns_redone = redone_;
  for (Backend* backend : trial_.backends) backend->after_load(trial_, measurement);
  return measurement;
}

}  // namespace tandem::runner
