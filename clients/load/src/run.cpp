#include "tandem/load/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "capacity.hpp"
#include "diagnosis.hpp"
#include "ranks/conductor.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/quota.hpp"
#include "tandem/spec/error.hpp"
#include "team.hpp"

namespace tandem::load {
namespace {

Duration throttled_so_far() { return net::read_cpu_quota().value_or(net::CpuQuota()).throttled; }

/// One run from first request to result. It keeps time on the calling thread.
class Session {
 public:
  Session(const spec::LoadSpec& spec, const Control& control, Conductor* conductor)
      : spec_(spec),
        control_(control),
        conductor_(conductor),
        target_(target_of(spec)),
        window_{spec.warmup, spec.requests ? never : spec.warmup + *spec::window_of(spec)},
        threads_(threads_of(spec, control.cpus.size())),
        timeline_(spec::interval_of(spec), threads_),
        budget_(static_cast<std::int64_t>(spec.requests.value_or(0) - reserved())),
        normal_(normal_crowd(), spec, target_, clock_) {
    if (conductor) timeline_.on_close = [conductor](const auto& slice) { conductor->keep(slice); };
    if (spec.slow_clients > 0) slow_.emplace(slow_crowd(), spec, target_, clock_);
    if (spec.idle_connections > 0) idle_.emplace(idle_crowd(), spec, target_, clock_);
  }

  Result run(Evidence evidence) {
    launch();
    wait_until(window_.start);
    if (!stopped_at_) {
      if (control_.on_window_start) control_.on_window_start();
      const Duration throttled_before = throttled_so_far();
      wait_until(window_.end);
      if (control_.on_window_end) control_.on_window_end();
      evidence.throttled = throttled_so_far() - throttled_before;
    }
    wait_until(never);
    Result result = normal_.finish(evidence);
    const Time end =
        std::min(window_.end, stopped_at_.value_or(spec_.requests ? evidence.last_outcome : never));
    result.duration = std::max(end - window_.start, Duration::zero());
    complete(result, evidence);
    if (conductor_) conductor_->finish(result, evidence);
    return result;
  }

 private:
  /// Closed load that starts all at once would come in waves.
  Duration spread() const { return std::clamp(spec_.think, spec_.warmup / 2, spec_.warmup); }

  std::size_t reserved() const {
    if (spec_.warmup > Duration::zero()) return 0;
    return std::min<std::uint64_t>(spec_.requests.value_or(0), spec::connections_of(spec_));
  }

  Crowd normal_crowd() {
    const bool open = spec::is_open_load(spec_);
    const ClosedLoad closed{spread(),
                            spec_.think,
                            spec_.arrival == spec::Arrival::poisson,
                            spec_.seed,
                            spec_.requests ? &budget_ : nullptr,
                            reserved()};
    return {.script = Script(spec::requests_of(spec_), target_, spec_.no_keepalive),
            .rules = {window_, spec_.timeout, !open},
            .connections = spec::connections_of(spec_),
            .threads = threads_,
            .depth = spec::depth_of(spec_),
            .closed = open ? std::nullopt : std::optional(closed),
            .timeline = &timeline_,
            .seed = spec_.seed};
  }

  Crowd slow_crowd() const {
    return {.script = Script(spec::slow_requests_of(spec_), target_, spec_.no_keepalive),
            .rules = {window_, never},
            .connections = spec_.slow_clients,
            .throttle = {spec_.read_rate, spec_.send_rate},
            .closed = ClosedLoad{spec_.warmup / 2},
            .seed = spec_.seed + 1};
  }

  Crowd idle_crowd() const {
    return {.script = Script(spec::requests_of(spec_), target_, false),
            .rules = {window_, never},
            .connections = spec_.idle_connections,
            .closed = ClosedLoad{spec_.warmup / 2, never},
            .seed = spec_.seed + 2};
  }

  void launch() {
    std::promise<void> signal;
    const std::shared_future<void> go = signal.get_future();
    normal_.launch(control_.cpus, go);
    if (slow_) slow_->launch(control_.cpus, go);
    if (idle_) idle_->launch(control_.cpus, go);
    // A moment ahead, so that every thread is awake at time 0.
    clock_.origin = conductor_ ? conductor_->await_start()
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

  void complete(Result& result, Evidence& evidence) {
    result.series = timeline_.finish(result.duration);
    result.http2 = spec_.http2;
    result.interrupted = stopped_at_.has_value();
    result.generator.threads = threads_;
    result.generator.cpu_share = evidence.strain.cpu_share;
    add_bystanders(result, evidence.shortages);
    set_goodputs(result);
    if (spec_.slo) result.slo = check_slo(*spec_.slo, result);
    diagnose(spec_, evidence, result);
  }

  void add_bystanders(Result& result, Shortages& shortages) {
    if (slow_) {
      Evidence evidence;
      slow_->halt();
      const Result slow = slow_->finish(evidence);
      result.slow_clients = SlowClients{static_cast<const Figures&>(slow), spec_.slow_clients,
                                        slow.unfinished, slow.read_bytes, slow.sent_bytes};
      shortages += evidence.shortages;
    }
    if (idle_) {
      Evidence evidence;
      idle_->halt();
      idle_->finish(evidence);
      result.idle_connections = IdleConnections{spec_.idle_connections, evidence.held};
      shortages += evidence.shortages;
    }
  }

  const spec::LoadSpec& spec_;
  const Control& control_;
  Conductor* conductor_;
  Target target_;
  Clock clock_;
  Window window_;
  std::size_t threads_;
  Timeline timeline_;
  std::atomic<std::int64_t> budget_;
  std::optional<Time> stopped_at_;
  Team normal_;
  std::optional<Team> slow_;
  std::optional<Team> idle_;
};

/// Open load rarely needs all its default connections, so it makes do with what the limit allows.
Result run_once(spec::LoadSpec spec, const Control& control, Conductor* conductor = nullptr) {
  spec.threads = threads_of(spec, control.cpus.size());
  const std::size_t allowed = net::raise_open_file_limit();
  const std::size_t beside = open_files_needed(spec) - spec::connections_of(spec);
  Evidence evidence;
  if (open_files_needed(spec) > allowed && spec::is_open_load(spec) && !spec.connections &&
      allowed > beside) {
    spec.connections = allowed - beside;
    evidence.files_cap_connections = true;
  }
  require_open_files(spec);
  return Session(spec, control, conductor).run(evidence);
}

}  // namespace

void run_conducted(const spec::LoadSpec& part, const Control& control, Conductor& conductor) {
  run_once(part, control, &conductor);
}

Result run(const spec::LoadSpec& spec, const Control& control) {
  spec::validate(spec);
  if (!spec.launcher.empty()) return run_on_ranks(spec, control);
  if (!spec.find_capacity) return run_once(spec, control);
  return find_capacity(spec, control,
                       [&control](const spec::LoadSpec& one) { return run_once(one, control); });
}

std::string first_request(const spec::LoadSpec& spec) {
  const Script script(spec::requests_of(spec), {net::parse_url(spec.url)}, spec.no_keepalive);
  RequestMaker maker(script, seeded(spec.seed, Stream::requests, 0));
  std::string text;
  Request request{.route = maker.pick_route()};
  const std::string_view body = maker.write(request, text);
  return text += body;
}

std::size_t threads_of(const spec::LoadSpec& spec, std::size_t own_cpus) {
  // The other half of a shared machine is for the server.
  std::size_t threads =
      own_cpus > 0 ? own_cpus : std::clamp<std::size_t>(net::allowed_cpus().size() / 2, 1, 8);
  if (spec.rate || !spec.stages.empty()) {
    threads =
        std::min(threads, static_cast<std::size_t>(std::ceil(RateCurve(spec).peak() / 25'000)));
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
