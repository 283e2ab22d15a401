#pragma once

#include <functional>
#include <thread>

#include "tandem/runner/executor.hpp"
#include "tandem/runner/server.hpp"
#include "tandem/stats/histogram.hpp"

namespace tandem::runner {

/// What a backend is told of a trial before its server starts.
struct TrialContext {
  const spec::Point& point;
  const spec::Arm& arm;
  const std::vector<int>& cpus;  ///< For the backend's own programs.
  std::function<Log(const std::string& name)> log_for;
  TrialObserver& observer;
};

/// What a backend asks of the arm's server.
struct ServerSetup {
  /// As for process::Launch. This is the way for credentials: other users can read arguments.
  std::vector<std::string> environment;
  std::vector<std::string> arguments;  ///< For a built-in model, as are the next two.
  std::chrono::seconds grace{};        ///< To clear up at its end.
  bool needs_twin = false;             ///< A second process like it, which gets no load.
  bool needs_cpus = true;              ///< The generator must leave it the backend's.
};

class Backend;

/// A trial whose server has started.
struct ActiveTrial {
  Server& server;
  Server* upstream;  ///< The one that `call` steps reach.
  Server* twin;
  const spec::Arm& arm;
  spec::LoadSpec load;  ///< With the server's URL and the round's seed.
  std::vector<int> cpus;
  const spec::Redactor& redactor;
  TrialObserver& observer;
  std::vector<Backend*> backends;
  std::vector<int> server_cpus;  ///< None, unless the server has them to itself.
};

/// The runner's side of a system that servers use, such as a database. One is made for each
/// scenario, and outlives its servers. Its functions throw TrialEnded: with Status::skipped and the
/// command to type, where a program is not installed.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Called before each trial. Returns nothing where the trial does without it, and then no other
  /// function is called for that trial.
  virtual std::optional<ServerSetup> prepare(const TrialContext& trial) = 0;
  /// Of the processes whose CPU time counts as the backend's in this trial.
  virtual std::optional<pid_t> keeper() const { return std::nullopt; }

  virtual void on_window_start(const ActiveTrial&) {}
  virtual void on_window_end() {}
  /// Once the load has ended, for what is still under way and for figures of its own.
  virtual void after_load(const ActiveTrial&, Measurement&) {}
  /// However the trial ended, and for every backend after an interruption. Returns why it says
  /// nothing about the arm, if so.
  virtual std::optional<std::string> finish() { return std::nullopt; }
};

/// A command of `tandem`. It is given what follows its name and returns its exit status, or throws
/// spec::UsageError when it cannot start.
struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*function)(std::span<const std::string> arguments);
};

/// What the backends add to the runner.
struct BackendRegistry {
  std::vector<std::function<std::unique_ptr<Backend>()>> factories;
  std::vector<Subcommand> commands;
};

/// As a measurement stores it.
Buckets buckets_of(const stats::Histogram& histogram);

/// For a fault that a scenario asks for: calls `action` after `delay`, unless it is destroyed
/// first.
std::jthread after_delay(spec::Duration delay, std::function<void()> action);

}  // namespace tandem::runner
