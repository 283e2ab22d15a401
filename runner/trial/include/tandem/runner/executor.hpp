#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// How a trial that is under way stays in touch with whoever runs it.
class TrialObserver {
 public:
  virtual ~TrialObserver() = default;
  /// Called a few times a second. False ends the trial.
  virtual bool keep_going() = 0;
  virtual void say(const std::string& message) = 0;
  virtual void save(const Slot& slot, const Outcome& outcome) = 0;
};

/// Runs trials. It is the one part that takes real time, so tests put their own in its place.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Runs these trials of one round, and has the observer save each unless it ends them first.
  virtual void run(std::span<const Slot> round, TrialObserver& observer) = 0;
};

struct BackendRegistry;

/// Starts real servers and loads them. The arguments must outlive it. Until it is
/// destroyed, the calling thread is kept off the servers' CPUs.
std::unique_ptr<Executor> make_executor(const Plan& plan, std::span<const spec::Scenario> scenarios,
                                        const BackendRegistry& backends,
                                        const std::filesystem::path& logs);

}  // namespace tandem::runner
