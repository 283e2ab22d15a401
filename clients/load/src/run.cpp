#include "tandem/load/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "capacity.hpp"
#include "diagnosis.hpp"
#include "failures.hpp"
#include "ranks/coordinator.hpp"
#include "recording.hpp"
#include "tandem/load/merge.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/quota.hpp"
#include "tandem/spec/error.hpp"
#include "worker_pool.hpp"

namespace tandem::load {
namespace {

Duration throttled_so_far() { return net::read_cpu_quota().value_or(net::CpuQuota()).throttled; }

/// One run from first request to result. It keeps time on the calling thread.
class LoadRun {
 public:
  LoadRun(const spec::LoadSpec& spec, const Control& control, Coordinator* coordinator)
      : spec_(spec),
        control_(control),
        coordinator_(coordinator),
        target_(target_of(spec)),
        window_(window_in(spec)),
        threads_(threads_of(spec, control.cpus.size())),
        timeline_(spec::interval_of(spec), threads_),
        budget_(static_cast<std::int64_t>(spec.requests.value_or(0) - reserved())),
        normal_(normal_clients(), spec, target_, clock_) {
    if (coordinator)
      timeline_.on_close = [coordinator](const auto& slice) { coordinator->keep(slice); };
    if (spec.slow_clients > 0) slow_.emplace(slow_clients(), spec, target_, clock_);
    if (spec.idle_connections > 0) idle_.emplace(idle_clients(), spec, target_, clock_);
  }

  Result run(Diagnostics diagnostics) {
    launch();
    wait_until(window_.start);
    if (!stopped_at_) {
      if (control_.on_window_start) control_.on_window_start();
      const Duration throttled_before = throttled_so_far();
      wait_until(window_.end);
      if (control_.on_window_end) control_.on_window_end();
      diagnostics.throttled = throttled_so_far() - throttled_before;
    }
    wait_until(never);
    ended_at_ = clock_.now();
    Result result = normal_.finish(diagnostics);
    const Time end =
        std::min(window_.end,
                 stopped_at_.value_or(runs_out(diagnostics) ? diagnostics.last_outcome : never));
    result.duration = std::max(end - window_.start, Duration::zero());
    complete(result, diagnostics);
    if (coordinator_) coordinator_->finish(result, diagnostics);
    return result;
  }

 private:
  /// Whether it was the requests that came to an end, rather than the time.
  bool runs_out(const Diagnostics& diagnostics) const {
    return window_.end == never ||
           (spec_.recording && ended_at_ < window_.end && diagnostics.last_outcome > window_.start);
  }

  /// Closed load that starts all at once would come in waves.
  Duration spread() const { return std::clamp(spec_.think, spec_.warmup / 2, spec_.warmup); }

  std::size_t reserved() const {
    if (spec_.warmup > Duration::zero()) return 0;
    return std::min<std::uint64_t>(spec_.requests.value_or(0), spec::connections_of(spec_));
  }

  ClientGroup normal_clients() {
    const bool open = spec::is_open_load(spec_);
    const ClosedLoad closed{
        spread(),   {spec_.think, spec_.think_spread},   spec_.arrival == spec::Arrival::poisson,
        spec_.seed, spec_.requests ? &budget_ : nullptr, reserved()};
    const auto script =
        spec::has_users(spec_) ? std::make_shared<const Script>(spec_, target_.url) : nullptr;
    return {.script = script,
            .mix = RequestMix(script ? script->requests() : spec::requests_of(spec_), target_,
                              spec_.no_keepalive),
            .rules = {window_, spec_.timeout, !open, open},
            .connections = spec::connections_of(spec_),
            .threads = threads_,
            .depth = spec::depth_of(spec_),
            .closed = open ? std::nullopt : std::optional(closed),
            .timeline = &timeline_,
            .seed = spec_.seed};
  }

  ClientGroup slow_clients() const {
    return {.mix = RequestMix(spec::slow_requests_of(spec_), target_, spec_.no_keepalive),
            .rules = {window_, never},
            .connections = spec_.slow_clients,
            .throttle = {spec_.read_rate, spec_.send_rate},
            .closed = ClosedLoad{spec_.warmup / 2},
            .seed = spec_.seed + 1};
  }

  ClientGroup idle_clients() const {
    return {.mix = RequestMix(spec::requests_of(spec_), target_, false),
            .rules = {window_, never},
            .connections = spec_.idle_connections,
            .closed = ClosedLoad{spec_.warmup / 2, {never}},
            .seed = spec_.seed + 2};
  }

  void launch() {
    std::promise<void> signal;
    const std::shared_future<void> go = signal.get_future();
    normal_.launch(control_.cpus, go);
    if (slow_) slow_->launch(control_.cpus, go);
    if (idle_) idle_->launch(control_.cpus, go);
    // A moment ahead, so that every thread is awake at time 0.
    clock_.origin = coordinator_ ? coordinator_->await_start()
                                 : std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    signal.set_value();
  }

  /// Or until the normal clients are done, or the run is stopped.
  void wait_until(Time time) {
    constexpr Duration period = std::chrono::milliseconds(100);
    for (Time now = clock_.now(); now < time && !stopped_at_; now = clock_.now()) {
      if (control_.stopped()) {
        stopped_at_ = now;
        return normal_.halt();
      }
      if (control_.on_progress) {
        Progress progress{now - window_.start};
        normal_.add_to(progress);
        control_.on_progress(progress);
      }
      if (normal_.ended(std::min(period, time - now))) return;
    }
  }

  void complete(Result& result, Diagnostics& diagnostics) {
    result.series = timeline_.finish(result.duration);
    result.http2 = spec_.http2;
    result.interrupted = stopped_at_.has_value();
    result.generator.threads = threads_;
    result.generator.cpu_share = diagnostics.usage.cpu_share;
    result.generator.stalled = diagnostics.usage.stalled;
    add_slow_and_idle(result, diagnostics.shortages);
    make_failures_fit_to_show(spec_, result);
    set_goodputs(result);
    if (spec_.slo) result.slo = check_slo(*spec_.slo, result);
    diagnose(spec_, diagnostics, result);
  }

  void add_slow_and_idle(Result& result, Shortages& shortages) {
    if (slow_) {
      Diagnostics diagnostics;
      slow_->halt();
      const Result slow = slow_->finish(diagnostics);
      result.slow_clients = SlowClients{
          slow, {spec_.slow_clients, slow.unfinished, slow.read_bytes, slow.sent_bytes}};
      merge(shortages, diagnostics.shortages);
    }
    if (idle_) {
      Diagnostics diagnostics;
      idle_->halt();
      idle_->finish(diagnostics);
      result.idle_connections = IdleConnections{spec_.idle_connections, diagnostics.held};
      merge(shortages, diagnostics.shortages);
    }
  }

  const spec::LoadSpec& spec_;
  const Control& control_;
  Coordinator* coordinator_;
  Target target_;
  Clock clock_;
  Window window_;
  std::size_t threads_;
  Timeline timeline_;
  std::atomic<std::int64_t> budget_;
  std::optional<Time> stopped_at_;
  Time ended_at_{};
  WorkerPool normal_;
  std::optional<WorkerPool> slow_;
  std::optional<WorkerPool> idle_;
};

/// Open load rarely needs all its default connections, so it makes do with what the limit allows.
Result run_once(spec::LoadSpec spec, const Control& control, Coordinator* coordinator = nullptr) {
  spec.threads = threads_of(spec, control.cpus.size());
  const std::size_t allowed = net::raise_open_file_limit();
  const std::size_t beside = open_files_needed(spec) - spec::connections_of(spec);
  Diagnostics diagnostics;
  if (open_files_needed(spec) > allowed && spec::is_open_load(spec) && !spec.connections &&
      allowed > beside) {
    spec.connections = allowed - beside;
    diagnostics.files_cap_connections = true;
  }
  require_open_files(spec);
  return LoadRun(spec, control, coordinator).run(diagnostics);
}

}  // namespace

void run_coordinated(const spec::LoadSpec& part, const Control& control, Coordinator& coordinator) {
  run_once(part, control, &coordinator);
}

Result run(const spec::LoadSpec& given, const Control& control) {
  spec::validate(given);
  const spec::LoadSpec spec = with_recording(given);
  const auto once = [&control](const spec::LoadSpec& one) { return run_once(one, control); };
  Result result = !spec.launcher.empty() ? run_on_ranks(spec, control)
                  : spec.find_capacity   ? find_capacity(spec, control, once)
                                         : once(spec);
  note_recording(spec, result);
  if (!control.is_turn) note_short_window(result);
  return result;
}

std::string first_request(const spec::LoadSpec& spec) {
  const RequestMix mix(spec::requests_of(spec), {net::parse_url(spec.url)}, spec.no_keepalive);
  RequestBuilder builder(mix, seeded(spec.seed, Stream::requests, 0));
  std::string text;
  Request request{.route = builder.pick_route()};
  const std::string_view body = builder.write(request, text);
  return text += body;
}

std::size_t threads_of(const spec::LoadSpec& spec, std::size_t own_cpus) {
  // The other half of a shared machine is for the server.
  std::size_t threads =
      own_cpus > 0 ? own_cpus : std::clamp<std::size_t>(net::allowed_cpus().size() / 2, 1, 8);
  if (spec.rate || !spec.stages.empty() || (spec.recording && spec::is_open_load(spec))) {
    // Each arrival may be a whole journey.
    std::size_t steps = 1;
    for (const spec::Journey& journey : spec.journeys)
      steps = std::max(steps, journey.steps.size());
    const double peak = RateCurve(spec).peak() * static_cast<double>(steps);
    threads = std::min(threads, static_cast<std::size_t>(std::ceil(peak / 25'000)));
  }
  return std::min(spec.threads.value_or(threads), spec::connections_of(spec));
}

std::size_t open_files_needed(const spec::LoadSpec& spec) {
  constexpr std::size_t for_the_process = 16;
  const std::size_t threads = threads_of(spec, spec.threads ? 0 : net::allowed_cpus().size()) +
                              (spec.slow_clients > 0 ? 1 : 0) + (spec.idle_connections > 0 ? 1 : 0);
  // Each thread also reads a file in /proc.
  return spec::connections_of(spec) + spec.slow_clients + spec.idle_connections +
         threads * (Poller::descriptors + 1) + for_the_process;
}

void require_open_files(const spec::LoadSpec& spec) {
  const std::size_t allowed = net::raise_open_file_limit();
  if (const std::size_t needed = open_files_needed(spec); needed > allowed) {
    throw spec::UsageError(
        fmt::format("this load needs {} open files, but the hard limit is {}: raise it (ulimit "
                    "-Hn), or use fewer connections",
                    needed, allowed));
  }
}

}  // namespace tandem::load
