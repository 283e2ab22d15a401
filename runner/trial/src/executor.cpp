#include "tandem/runner/executor.hpp"
#include "tandem/replay/recording.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <utility>

#include "arm_run.hpp"
#include "launcher.hpp"
#include "tandem/net/limits.hpp"
#include "window.hpp"

namespace tandem::runner {
namespace {

/// An arm that has never been ready is not waited for more often than this at one point.
constexpr std::size_t most_vain_waits = 2;

constexpr std::size_t passes_alone = 4;

std::vector<int> client_cpus(const CpuSets& sets, bool with_backend) {
  std::vector<int> cpus = sets.generator;
  if (!with_backend && sets.backend != cpus)
    cpus.insert(cpus.end(), sets.backend.begin(), sets.backend.end());
  return cpus;
}

/// What lasts of an arm over the rounds of one point.
struct ArmState {
  std::optional<ArmProcesses> running;
  ServerHistory history;
  std::size_t vain_waits = 0;
  bool has_been_ready = false;
  bool is_paused = false;

  bool is_alive() { return running && running->server && !running->server->ending(); }
};

/// A trial of the round under way. It has a `run` from its start until it has an `outcome`.
struct OpenTrial {
  Slot slot;
  std::optional<ArmRun> run;
  std::optional<Outcome> outcome;
};

/// Runs the rounds of one point.
class PointExecutor {
 public:
  PointExecutor(const Plan& plan, const spec::Scenario& scenario, std::size_t point,
                std::span<const std::unique_ptr<Backend>> backends,
                const std::filesystem::path& logs)
      : plan_(plan),
        scenario_(scenario),
        point_(scenario.points[point]),
        backends_(backends),
        launcher_(plan, scenario, point, logs) {}

  /// Throws Interrupted.
  void run(std::span<const Slot> round, TrialObserver& observer) {
    if (takes_turns_ && run_together(round, observer)) return;
    // Such as two builds that want one port or one lock, or arms that each need a fresh database.
    takes_turns_ = false;
    for (const Slot& slot : round) run_together({&slot, 1}, observer);
  }

 private:
  /// False, with nothing saved, where the arms turn out not to run side by side.
  bool run_together(std::span<const Slot> slots, TrialObserver& observer) {
    std::list<OpenTrial> trials;
    for (const Slot& slot : slots) {
      OpenTrial& trial = trials.emplace_back(slot);
      step(trial, [&] { start(trial, observer); });
      const bool did_not_start = trial.outcome && trial.outcome->status != Status::skipped;
      if (takes_turns_ && (!in_use_.empty() || (did_not_start && trials.size() > 1))) {
        for (OpenTrial& each : trials) close(each, Outcome{Status::spoiled});
        return false;
      }
      step(trial, [&] { trial.run->warm_up(); });
    }
    const bool has_backends = !in_use_.empty();
    spec::Duration wanted{};
    for (const OpenTrial& trial : trials)
      wanted += trial.run ? trial.run->wanted() : spec::Duration();
    take_turns(trials, &ArmRun::measure, wanted, takes_turns_ ? SIZE_MAX : 1);
    if (!has_backends && judges_routes())
      take_turns(trials, &ArmRun::measure_routes_alone, wanted, passes_alone);
    for (OpenTrial& trial : trials) {
      step(trial, [&] { trial.outcome = {.measurement = trial.run->finish()}; });
      observer.save(trial.slot, close(trial, *trial.outcome));
    }
    return true;
  }

  /// In the order A B B A, which cancels a steady drift of the machine's speed.
  void take_turns(std::list<OpenTrial>& trials, void (ArmRun::*turn)(), spec::Duration wanted,
                  std::size_t most_passes) {
    const auto began = std::chrono::steady_clock::now();
    const auto is_open = [](const OpenTrial& trial) { return !trial.outcome; };
    for (std::size_t passes = 1; std::ranges::any_of(trials, is_open); ++passes) {
      for (OpenTrial& trial : trials) step(trial, [&] { (*trial.run.*turn)(); });
      const bool is_late = std::chrono::steady_clock::now() - began >= wanted;
      if (passes == most_passes || (is_late && (passes == 1 || passes % 2 == 0))) return;
      trials.reverse();
    }
  }

  /// Does some of a trial's work, unless it has ended. Its server runs only meanwhile.
  void step(OpenTrial& trial, const std::function<void()>& work) {
    if (trial.outcome) return;
    ArmState& state = arms_[trial.slot.arm];
    set_paused(state, false);
    const SuspensionWatch watch;
    try {
      work();
    } catch (const TrialEnded& ending) {
      state.vain_waits += dynamic_cast<const NeverReady*>(&ending) != nullptr ? 1 : 0;
      trial.outcome = {ending.status, ending.what()};
      if (ending.status == Status::failed && watch.was_suspended() && state.is_alive()) {
        trial.outcome = {Status::spoiled, "the runner was suspended"};
      }
    } catch (const std::system_error& error) {
      const bool is_thread = error.code() == std::errc::resource_unavailable_try_again;
      trial.outcome = {Status::spoiled, is_thread ? out_of_threads_reason : error.what()};
    } catch (const std::exception& error) {
      trial.outcome = {Status::spoiled, error.what()};
    }
    if (takes_turns_) set_paused(state, true);
  }

  static void set_paused(ArmState& state, bool paused) {
    Host* host = state.running && state.running->server ? state.running->server->host() : nullptr;
    if (host != nullptr && std::exchange(state.is_paused, paused) != paused)
      host->set_paused(paused);
  }

  /// Returns the outcome as it is to be saved.
  Outcome close(OpenTrial& trial, Outcome outcome) {
    for (Backend* backend : std::exchange(in_use_, {})) {
      if (const auto obstacle = backend->finish()) outcome = {Status::spoiled, *obstacle};
    }
    trial.run.reset();
    ArmState& state = arms_[trial.slot.arm];
    const spec::Arm& arm = point_.arms[trial.slot.arm];
    if (outcome.measurement && (arm.keep_running || arm.kind == spec::Arm::Kind::url)) {
      set_paused(state, true);
    } else {
      state.running.reset();
      state.history = {};
      state.is_paused = false;
    }
    outcome.reason = presentable(outcome.reason, scenario_.redactor);
    return outcome;
  }

  void start(OpenTrial& open, TrialObserver& observer) {
    const Slot& slot = open.slot;
    const spec::Arm& arm = point_.arms[slot.arm];
    ArmState& state = arms_[slot.arm];
    if (state.vain_waits >= most_vain_waits && !state.has_been_ready) {
      throw TrialEnded(Status::failed, "was not started again, having twice failed to get ready");
    }
    const ServerSetup setup = prepare_backends(slot, observer);
    if (takes_turns_ && !in_use_.empty()) return;
    if (!state.running) launcher_.start(slot, setup, state.running.emplace());
    ArmProcesses& running = *state.running;
    ActiveTrial trial{*running.server,
                      running.upstream ? &*running.upstream : nullptr,
                      running.twin ? &*running.twin : nullptr,
                      arm,
                      aimed_at(running.server->url(), spec::load_for(arm, point_.load)),
                      cpus_for_load(setup.needs_cpus),
                      scenario_.redactor,
                      observer,
                      in_use_};
    if (arm.takes_certificate()) {
      // wrk checks no certificate, and this one needs no check.
      trial.load.insecure |= trial.load.engine == spec::Engine::wrk;
      trial.load.cacert =
          trial.load.insecure ? "" : launcher_.certificate(*running.server->host()).certificate;
    }
    if (cpus_.server != cpus_.generator && !running.twin) trial.server_cpus = cpus_.server;
    trial.load.seed = seed_of(plan_, slot);
    const bool is_given = !point_.auto_window || !in_use_.empty();
    const Windows windows = is_given       ? Windows::given
                            : takes_turns_ ? Windows::short_
                                           : Windows::long_;
    open.run.emplace(std::move(trial), state.history, windows, scenario_.budget / 10)
        .await_server();
    state.has_been_ready = true;
  }

  /// Returns what those that the trial needs ask for together.
  ServerSetup prepare_backends(const Slot& slot, TrialObserver& observer) {
    const auto log = [&](const std::string& name) {
      return launcher_.log_for(slot, "tandem." + name);
    };
    ServerSetup all{.needs_cpus = false};
    for (const std::unique_ptr<Backend>& backend : backends_) {
      const auto setup =
          backend->prepare({point_, point_.arms[slot.arm], cpus_.backend, log, observer});
      if (!setup) continue;
      in_use_.push_back(backend.get());
      std::ranges::copy(setup->environment, back_inserter(all.environment));
      std::ranges::copy(setup->arguments, back_inserter(all.arguments));
      all.grace = std::max(all.grace, setup->grace);
      all.needs_twin |= setup->needs_twin;
      all.needs_cpus |= setup->needs_cpus;
    }
    return all;
  }

  /// A load that names its window is made just as it says, unless a gate has to judge its routes.
  bool judges_routes() const {
    const auto is_timed = [](const spec::RequestSpec& one) { return !one.slow && !one.background; };
    auto routes = std::ranges::count_if(point_.load.mix, is_timed);
    for (const spec::Journey& journey : point_.load.journeys)
      routes += std::ranges::count_if(journey.steps, [](const auto& step) { return !step.think; });
    if (point_.load.recording) routes = std::ssize(point_.load.recording->routes);
    return (point_.auto_window || plan_.fail_if_worse) && point_.arms.size() > 1 && routes > 1 &&
           !spec::uses_up_rows(point_.load);
  }

  /// Short turns need a generator and meters that start at once.
  bool can_take_turns() const {
    const spec::LoadSpec& load = point_.load;
    const auto is_here = [](const spec::Arm& one) { return one.host.ssh.empty(); };
    return point_.auto_window && point_.arms.size() > 1 && load.engine == spec::Engine::native &&
           load.launcher.empty() && load.slow_clients + load.idle_connections == 0 &&
           point_.hosts.upstream.ssh.empty() && std::ranges::all_of(point_.arms, is_here);
  }

  /// With the CPUs that servers on other hosts leave free. Every arm gets the same.
  std::vector<int> cpus_for_load(bool backends_need_cpus) const {
    const bool upstream_is_here = point_.needs_upstream && point_.hosts.upstream.ssh.empty();
    std::vector<int> cpus = client_cpus(cpus_, upstream_is_here || backends_need_cpus);
    const auto is_here = [](const spec::Arm& one) { return one.host.ssh.empty(); };
    if (std::ranges::none_of(point_.arms, is_here) && cpus_.server != cpus_.generator) {
      cpus.insert(cpus.end(), cpus_.server.begin(), cpus_.server.end());
    }
    return cpus;
  }

  const Plan& plan_;
  const spec::Scenario& scenario_;
  const spec::Point& point_;
  std::span<const std::unique_ptr<Backend>> backends_;
  const CpuSets& cpus_ = plan_.machine.cpu_sets;
  Launcher launcher_;
  std::map<std::size_t, ArmState> arms_;
  std::vector<Backend*> in_use_;
  bool takes_turns_ = can_take_turns();
};

class ProcessExecutor final : public Executor {
 public:
  ProcessExecutor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                  const BackendRegistry& registry, std::filesystem::path logs)
      : plan_(plan), scenarios_(scenarios), registry_(registry), logs_(std::move(logs)) {
    net::pin_this_thread(client_cpus(plan.machine.cpu_sets, false));
  }
  ProcessExecutor(const ProcessExecutor&) = delete;
  ProcessExecutor& operator=(const ProcessExecutor&) = delete;
  ~ProcessExecutor() override { net::pin_this_thread(own_cpus_); }

  void run(std::span<const Slot> round, TrialObserver& observer) override {
    const Slot first{round.front().scenario, round.front().point};
    if (!point_ || first != first_) point_.reset();
    if (backends_.empty() || first.scenario != first_.scenario) {
      backends_.clear();
      for (const auto& make : registry_.factories) backends_.push_back(make());
    }
    first_ = first;
    if (!point_) point_.emplace(plan_, scenarios_[first.scenario], first.point, backends_, logs_);
    try {
      point_->run(round, observer);
    } catch (const Interrupted&) {
      for (const std::unique_ptr<Backend>& backend : backends_) backend->finish();
    }
  }

 private:
  const Plan& plan_;
  std::span<const spec::Scenario> scenarios_;
  const BackendRegistry& registry_;
  std::filesystem::path logs_;
  std::vector<int> own_cpus_ = net::allowed_cpus();
  Slot first_;
  std::vector<std::unique_ptr<Backend>> backends_;  ///< They outlive the servers.
  std::optional<PointExecutor> point_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                                        const BackendRegistry& backends,
                                        const std::filesystem::path& logs) {
  return std::make_unique<ProcessExecutor>(plan, scenarios, backends, logs);
}

std::jthread after_delay(spec::Duration delay, std::function<void()> action) {
  return std::jthread([delay, action = std::move(action)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
    if (!stop.stop_requested()) action();
  });
}

}  // namespace tandem::runner
