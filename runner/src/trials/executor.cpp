#include "tandem/runner/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "../companions/rabbitmq.hpp"
#include "../hosts/site.hpp"
#include "../messages/watch.hpp"
#include "aim.hpp"
#include "certificate.hpp"
#include "loading.hpp"
#include "scratch.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/memory_file.hpp"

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

/// An arm's processes. The server is the first to go.
struct Running {
  std::optional<Server> backend;
  std::optional<MessageWatch> messages;
  std::optional<Server> server;
  std::string address;  ///< The server's.
};

/// What lasts over the rounds of one point.
struct PointState {
  explicit PointState(Slot first_slot) : first(first_slot) {}

  Slot first;
  std::optional<Scratch> files;
  std::map<std::size_t, Running> running;  ///< By arm, as are the others.
  std::map<std::size_t, std::size_t> vain_waits;
  std::map<std::size_t, bool> has_been_ready;
};

class ProcessExecutor final : public Executor {
 public:
  ProcessExecutor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                  std::filesystem::path logs)
      : plan_(plan), scenarios_(scenarios), logs_(std::move(logs)) {
    net::pin_this_thread(client_cpus(false));
  }
  ProcessExecutor(const ProcessExecutor&) = delete;
  ProcessExecutor& operator=(const ProcessExecutor&) = delete;
  ~ProcessExecutor() override { net::pin_this_thread(own_cpus_); }

  std::optional<Outcome> run(const Slot& slot, Watcher& watcher) override {
    const Slot first{slot.scenario, slot.point};
    if (!state_ || state_->first != first) state_.emplace(first);
    if (slot.scenario != slot_.scenario) companions_ = {};
    slot_ = slot;
    std::optional<Outcome> outcome = attempt(watcher);
    if (const auto obstacle = companions_.finish(); obstacle && outcome) {
      outcome = Outcome{Status::spoiled, *obstacle};
    }
    if (!outcome || !outcome->measurement || !arm().keep_running) state_->running.erase(slot.arm);
    if (outcome) outcome->reason = presentable(outcome->reason, scenario().redactor);
    return outcome;
  }

 private:
  std::optional<Outcome> attempt(Watcher& watcher) {
    try {
      return Outcome{.measurement = start_and_measure(watcher)};
    } catch (const Interrupted&) {
      return std::nullopt;
    } catch (const NeverReady& ending) {
      ++state_->vain_waits[slot_.arm];
      return Outcome{ending.status, ending.what()};
    } catch (const TrialEnded& ending) {
      return Outcome{ending.status, ending.what()};
    } catch (const std::exception& error) {
      return Outcome{Status::spoiled, error.what()};
    }
  }

  Measurement start_and_measure(Watcher& watcher) {
    if (state_->vain_waits[slot_.arm] >= most_vain_waits && !state_->has_been_ready[slot_.arm]) {
      throw TrialEnded(Status::failed, "was not started again, having twice failed to get ready");
    }
    require_means_on_host(point(), arm());
    companions_.prepare(point(), arm(), cpus_.backend, log_for("tandem"));
    Running& running = state_->running[slot_.arm];
    const bool fresh = !running.server;
    if (fresh) start(running);
    Loading loading{
        *running.server, running.backend ? &*running.backend : nullptr,
        arm(),           aimed_at(running.server->url(), spec::load_for(arm(), point().load)),
        cpus_for_load(), scenario().redactor,
        watcher,         companions_.in_use()};
    if (arm().takes_certificate()) certificate(running).trust_in(loading.load);
    if (cpus_.server != cpus_.generator && !arm().kill_consumer) loading.server_cpus = cpus_.server;
    loading.load.seed = seed_of(plan_, slot_);
    // A URL's server is as old as the run, so only its first round here finds it cold.
    const bool cold =
        arm().kind == spec::Arm::Kind::url ? !state_->has_been_ready[slot_.arm] : fresh;
    if (cold && arm().warmup) loading.load.warmup = *arm().warmup;
    if (!running.server->built_in()) await_ready(loading);
    state_->has_been_ready[slot_.arm] = true;
    if (running.messages) loading.companions.push_back(&*running.messages);
    Measurement measurement = measure(loading);
    if (running.messages) measurement.messages = running.messages->drain(loading);
    return measurement;
  }

  void start(Running& running) {
    const Log log = log_for(file_name_for(arm().name, slot_.arm));
    if (arm().kind == spec::Arm::Kind::url) {
      running.server.emplace(arm().url);
      return;
    }
    Site site(point().hosts, arm().host, log);
    running.address = site.address();
    const auto environment = site.environment_of(arm(), companions_.environment());
    if (arm().kind == spec::Arm::Kind::model) return start_model(running, site, log, environment);
    spec::Arm settled = site.settled(arm());
    if (arm().takes_certificate()) settled = certificate(running).filled_into(settled, site);
    running.server.emplace(settled, scenario().folder, cpus_.server, log, environment,
                           site.hand_over());
  }

  void start_model(Running& running, Site& site, const Log& log,
                   std::vector<std::string> environment) {
    // The file may hold passwords, so it has a name on no disk.
    const net::MemoryFile file(arm().server_file);
    std::vector<std::string> arguments = {
        "--scenario", site.remote() ? site.remote()->pass_unnamed(arm().server_file) : file.path(),
        "--seed", std::to_string(seed_of(plan_, slot_))};
    if (point().needs_backend) {
      start_backend(running);
      arguments.insert(arguments.end(), {"--backend", running.backend->url()});
    }
    if (point().database) arguments.emplace_back("--database");
    if (!point().files.empty()) arguments.insert(arguments.end(), {"--files", files_folder(site)});
    if (arm().tls) {
      std::ranges::copy(certificate(running).server_arguments(site), back_inserter(arguments));
    }
    if (!arm().server.service.stages.empty()) {
      environment.push_back(running.messages.emplace(arm().kill_consumer).variable());
    }
    const bool is_placed = !arm().host.ssh.empty() || !arm().host.address.empty();
    if (is_placed && arm().server.host == spec::ServerSpec().host) {
      arguments.insert(arguments.end(), {"--host", site.address()});
    }
    running.server.emplace(arguments, cpus_.server, log, environment, site.hand_over());
    if (is_placed) running.server->reach_at(running.address);
    if (needs_rabbitmq({point(), arm(), cpus_.backend, log})) running.server->allow_to_finish();
    if (arm().kill_consumer) {
      running.messages->victim.emplace(arguments, cpus_.server, log_for("tandem.consumer"),
                                       environment);
    }
  }

  void start_backend(Running& running) {
    try {
      const Log log = log_for("tandem.backend");
      Site site(point().hosts, point().hosts.backend, log);
      const std::vector<std::string> arguments = {"--model", "reactive", "--host", site.address()};
      running.backend.emplace(arguments, cpus_.backend, log, std::vector<std::string>(),
                              site.hand_over());
    } catch (const TrialEnded& ending) {
      throw TrialEnded(Status::spoiled, fmt::format("the backend {}", ending.what()));
    }
  }

  std::filesystem::path files_folder(const Site& site) {
    if (site.remote()) return site.remote()->generate(point().files);
    if (!state_->files) state_->files.emplace();
    for (const spec::GeneratedFile& file : point().files) {
      const std::filesystem::path path = state_->files->path() / file.name;
      if (exists(path) && file_size(path) == file.size) continue;
      state_->files->write(file.name, "abcdefghijklmnopqrstuvwxyz", file.size);
    }
    return state_->files->path();
  }

  const Certificate& certificate(const Running& running) {
    return certificates_.try_emplace(running.address, running.address).first->second;
  }

  Log log_for(const std::string& name) const {
    const std::filesystem::path folder = logs_ / file_name_for(scenario().name, slot_.scenario);
    create_directories(folder);
    return {folder / (name + ".log"), describe(plan_, slot_), scenario().redactor};
  }

  /// With the CPUs that servers on other hosts leave free. Every arm gets the same.
  std::vector<int> cpus_for_load() const {
    const bool backend_is_here = point().needs_backend && point().hosts.backend.ssh.empty();
    std::vector<int> cpus = client_cpus(backend_is_here || !companions_.in_use().empty());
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
  std::filesystem::path logs_;
  const CpuSets& cpus_ = plan_.machine.cpu_sets;
  std::vector<int> own_cpus_ = net::allowed_cpus();
  Slot slot_;
  std::map<std::string, Certificate> certificates_;
  Companions companions_;  ///< Outlives the servers.
  std::optional<PointState> state_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                                        const std::filesystem::path& logs) {
  return std::make_unique<ProcessExecutor>(plan, scenarios, logs);
}

}  // namespace tandem::runner
