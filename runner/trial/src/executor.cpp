#include "tandem/runner/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <condition_variable>

#include "measure.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/tls/certificate.hpp"

namespace tandem::runner {
namespace {

/// An arm that has never been ready is not waited for more often than this at one point.
constexpr std::size_t most_vain_waits = 2;

/// A user's name as one path segment. `index` keeps apart the names that had to change.
std::string file_name_for(const std::string& name, std::size_t index) {
  std::string safe = name.substr(0, 80);
  const auto unsafe = [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; };
  std::ranges::replace_if(safe, unsafe, '_');
  return safe == name ? safe : fmt::format("{}.{}", safe, index + 1);
}

/// The throwaway certificate of one run and address, for the arms that take one.
struct Certificate {
  explicit Certificate(const std::string& address)
      : files(tls::make_throwaway_certificate(folder.path(), {address})) {}

  TemporaryFolder folder;
  tls::CertificateFiles files;
};

/// An arm's processes. The server is the first to go.
struct ArmProcesses {
  std::optional<Server> upstream;
  std::optional<Server> twin;
  std::optional<Server> server;
};

/// What lasts over the rounds of one point.
struct PointState {
  explicit PointState(Slot first_slot) : first(first_slot) {}

  Slot first;
  std::optional<TemporaryFolder> files;
  std::map<std::size_t, ArmProcesses> running;  ///< By arm, as are the others.
  std::map<std::size_t, std::size_t> vain_waits;
  std::map<std::size_t, bool> has_been_ready;
};

class ProcessExecutor final : public Executor {
 public:
  ProcessExecutor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                  const BackendRegistry& registry, std::filesystem::path logs)
      : plan_(plan), scenarios_(scenarios), registry_(registry), logs_(std::move(logs)) {
    net::pin_this_thread(client_cpus(false));
  }
  ProcessExecutor(const ProcessExecutor&) = delete;
  ProcessExecutor& operator=(const ProcessExecutor&) = delete;
  ~ProcessExecutor() override { net::pin_this_thread(own_cpus_); }

  std::optional<Outcome> run(const Slot& slot, TrialObserver& observer) override {
    const Slot first{slot.scenario, slot.point};
    if (!state_ || state_->first != first) state_.emplace(first);
    if (backends_.empty() || slot.scenario != slot_.scenario) {
      backends_.clear();
      for (const auto& make : registry_.factories) backends_.push_back(make());
    }
    slot_ = slot;
    std::optional<Outcome> outcome = attempt(observer);
    for (Backend* backend : std::exchange(in_use_, {})) {
      if (const auto obstacle = backend->finish(); obstacle && outcome) {
        outcome = Outcome{Status::spoiled, *obstacle};
      }
    }
    if (!outcome || !outcome->measurement || !arm().keep_running) state_->running.erase(slot.arm);
    if (outcome) outcome->reason = presentable(outcome->reason, scenario().redactor);
    return outcome;
  }

 private:
  std::optional<Outcome> attempt(TrialObserver& observer) {
    try {
      return Outcome{.measurement = start_and_measure(observer)};
    } catch (const Interrupted&) {
      return std::nullopt;
    } catch (const NeverReady& ending) {
      ++state_->vain_waits[slot_.arm];
      return Outcome{ending.status, ending.what()};
    } catch (const TrialEnded& ending) {
      return Outcome{ending.status, ending.what()};
    } catch (const std::system_error& error) {
      const bool is_thread = error.code() == std::errc::resource_unavailable_try_again;
      return Outcome{Status::spoiled, is_thread ? out_of_threads_reason : error.what()};
    } catch (const std::exception& error) {
      return Outcome{Status::spoiled, error.what()};
    }
  }

  Measurement start_and_measure(TrialObserver& observer) {
    if (state_->vain_waits[slot_.arm] >= most_vain_waits && !state_->has_been_ready[slot_.arm]) {
      throw TrialEnded(Status::failed, "was not started again, having twice failed to get ready");
    }
    const ServerSetup setup = prepare_backends(observer);
    ArmProcesses& running = state_->running[slot_.arm];
    const bool fresh = !running.server;
    if (fresh) start(running, setup);
    ActiveTrial trial{*running.server,
                      running.upstream ? &*running.upstream : nullptr,
                      running.twin ? &*running.twin : nullptr,
                      arm(),
                      aimed_at(running.server->url(), spec::load_for(arm(), point().load)),
                      cpus_for_load(setup.needs_cpus),
                      scenario().redactor,
                      observer,
                      in_use_};
    if (arm().takes_certificate()) {
      // wrk checks no certificate, and this one needs no check.
      trial.load.insecure |= trial.load.engine == spec::Engine::wrk;
      trial.load.cacert =
          trial.load.insecure ? "" : certificate(*running.server->host()).certificate;
    }
    if (cpus_.server != cpus_.generator && !running.twin) trial.server_cpus = cpus_.server;
    trial.load.seed = seed_of(plan_, slot_);
    // A URL's server is as old as the run, so only its first round here finds it cold.
    const bool cold =
        arm().kind == spec::Arm::Kind::url ? !state_->has_been_ready[slot_.arm] : fresh;
    if (cold && arm().warmup) trial.load.warmup = *arm().warmup;
    if (!running.server->built_in()) await_ready(trial);
    state_->has_been_ready[slot_.arm] = true;
    return measure(trial);
  }

  /// Returns what those that the trial needs ask for together.
  ServerSetup prepare_backends(TrialObserver& observer) {
    const auto log = [this](const std::string& name) { return log_for("tandem." + name); };
    ServerSetup all{.needs_cpus = false};
    for (const std::unique_ptr<Backend>& backend : backends_) {
      const auto setup = backend->prepare({point(), arm(), cpus_.backend, log, observer});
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

  void start(ArmProcesses& running, const ServerSetup& setup) {
    if (arm().kind == spec::Arm::Kind::url) {
      running.server.emplace(arm().url);
      return;
    }
    process::Launch launch{.arguments = setup.arguments, .cpus = cpus_.server};
    // Another host has none of this one's variables.
    for (const std::string& name : arm().variables) {
      if (const char* value = std::getenv(name.c_str()))
        launch.environment.push_back(name + '=' + value);
    }
    std::ranges::copy(setup.environment, back_inserter(launch.environment));
    const std::string name = file_name_for(arm().name, slot_.arm);
    if (arm().kind == spec::Arm::Kind::command) return start_command(running.server, launch, name);
    if (point().needs_upstream) {
      start_upstream(running.upstream);
      launch.arguments.insert(launch.arguments.end(), {"--backend", running.upstream->url()});
    }
    start_model(running.server, launch, name, setup.grace);
    if (setup.needs_twin) start_model(running.twin, launch, "tandem.consumer", {});
  }

  void start_command(std::optional<Server>& server, process::Launch launch,
                     const std::string& log) {
    std::unique_ptr<Host> host = open_host(point().hosts, arm().host, log_for(log));
    spec::Arm filled = arm();
    if (filled.takes_certificate()) {
      boost::replace_all(filled.command, "{cert}", host->copy(certificate(*host).certificate));
      boost::replace_all(filled.command, "{key}", host->copy(certificate(*host).key));
    }
    launch.directory = scenario().folder;
    server.emplace(std::move(host), launch, filled);
  }

  void start_model(std::optional<Server>& server, process::Launch launch, const std::string& log,
                   std::chrono::seconds grace) {
    std::unique_ptr<Host> host = open_host(point().hosts, arm().host, log_for(log));
    const auto add = [&](const std::string& option, const std::string& value) {
      launch.arguments.insert(launch.arguments.end(), {option, value});
    };
    add("--scenario", host->pass_unnamed(arm().server_file));
    add("--seed", std::to_string(seed_of(plan_, slot_)));
    if (!point().files.empty()) add("--files", host->generate(point().files, state_->files));
    if (arm().tls) {
      add("--cert", host->copy(certificate(*host).certificate));
      add("--key", host->copy(certificate(*host).key));
    }
    const bool is_placed = !arm().host.ssh.empty() || !arm().host.address.empty();
    if (is_placed && arm().server.host == spec::ServerSpec().host) add("--host", host->address());
    server.emplace(std::move(host), launch, grace);
    if (is_placed) server->reach_at_host();
  }

  void start_upstream(std::optional<Server>& upstream) {
    try {
      auto host = open_host(point().hosts, point().hosts.upstream, log_for("tandem.backend"));
      const process::Launch launch{.arguments = {"--model", "reactive", "--host", host->address()},
                                   .cpus = cpus_.backend};
      upstream.emplace(std::move(host), launch);
    } catch (const TrialEnded& ending) {
      throw TrialEnded(Status::spoiled, fmt::format("the backend {}", ending.what()));
    }
  }

  const tls::CertificateFiles& certificate(const Host& host) {
    return certificates_.try_emplace(host.address(), host.address()).first->second.files;
  }

  Log log_for(const std::string& name) const {
    const std::filesystem::path folder = logs_ / file_name_for(scenario().name, slot_.scenario);
    create_directories(folder);
    return {folder / (name + ".log"), describe(plan_, slot_), scenario().redactor};
  }

  /// With the CPUs that servers on other hosts leave free. Every arm gets the same.
  std::vector<int> cpus_for_load(bool backends_need_cpus) const {
    const bool upstream_is_here = point().needs_upstream && point().hosts.upstream.ssh.empty();
    std::vector<int> cpus = client_cpus(upstream_is_here || backends_need_cpus);
    const auto is_here = [](const spec::Arm& one) { return one.host.ssh.empty(); };
    if (std::ranges::none_of(point().arms, is_here) && cpus_.server != cpus_.generator) {
      cpus.insert(cpus.end(), cpus_.server.begin(), cpus_.server.end());
    }
    return cpus;
  }

  std::vector<int> client_cpus(bool with_backend) const {
    std::vector<int> cpus = cpus_.generator;
    if (!with_backend && cpus_.backend != cpus) {
      cpus.insert(cpus.end(), cpus_.backend.begin(), cpus_.backend.end());
    }
    return cpus;
  }

  const spec::Scenario& scenario() const { return scenarios_[slot_.scenario]; }
  const spec::Point& point() const { return scenario().points[slot_.point]; }
  const spec::Arm& arm() const { return point().arms[slot_.arm]; }

  const Plan& plan_;
  std::span<const spec::Scenario> scenarios_;
  const BackendRegistry& registry_;
  std::filesystem::path logs_;
  const CpuSets& cpus_ = plan_.machine.cpu_sets;
  std::vector<int> own_cpus_ = net::allowed_cpus();
  Slot slot_;
  std::map<std::string, Certificate> certificates_;
  std::vector<std::unique_ptr<Backend>> backends_;  ///< They outlive the servers.
  std::vector<Backend*> in_use_;
  std::optional<PointState> state_;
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
