#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../trials/server.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::runner {

/// What a companion is told of a trial.
struct Occasion {
  const spec::Point& point;
  const spec::Arm& arm;
  const std::vector<int>& cpus;  ///< The backend's.
  Log log;                       ///< The companion's own.
};

/// A program that a scenario needs beside its servers, such as a database. It is made for the first
/// trial that needs it, and lasts until the scenario ends. Its constructor and `prepare` throw
/// TrialEnded: with Status::skipped and the command to type, where the program is not installed.
class Companion {
 public:
  virtual ~Companion() = default;

  /// Called before each trial. Returns `NAME=value` for the environment of the arm's server, which
  /// is the way for credentials: unlike its arguments, other users cannot read it.
  virtual std::vector<std::string> prepare(const Occasion& occasion) = 0;
  /// Of the processes whose CPU time counts as the backend's in this trial.
  virtual std::optional<pid_t> keeper() const = 0;

  /// For faults that a scenario asks for.
  virtual void on_window_start() {}
  virtual void on_window_end() {}

  /// Called after each trial, however it ended. Returns why it says nothing about the arm, if so.
  virtual std::optional<std::string> finish() { return std::nullopt; }
};

/// The companions of one scenario.
class Companions {
 public:
  /// Starts and prepares those that this trial needs. `log` is in the folder for their logs.
  void prepare(const spec::Point& point, const spec::Arm& arm, const std::vector<int>& cpus,
               const Log& log);

  /// These are for the trial that was last prepared.
  std::optional<std::string> finish();
  const std::vector<Companion*>& in_use() const { return in_use_; }
  const std::vector<std::string>& environment() const { return environment_; }

 private:
  std::map<std::string, std::unique_ptr<Companion>> started_;
  std::vector<Companion*> in_use_;
  std::vector<std::string> environment_;
};

}  // namespace tandem::runner
