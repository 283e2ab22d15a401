#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tandem/runner/backend.hpp"
#include "tandem/runner/folder.hpp"
#include "tandem/runner/progress.hpp"
#include "tandem/spec/option.hpp"

namespace tandem::runner {

/// What `run` and `compare` share.
struct RunOptions {
  std::optional<std::string> out;
  std::optional<std::uint64_t> seed;
  bool resume = false;
  std::optional<double> fail_if_worse;
  bool allow_undecided = false;
  std::optional<std::string> junit;
  bool no_report = false;
};

spec::Options run_options(RunOptions& options);

/// Runs the trials that the folder lacks, until they are done or `interrupted` is set.
void run_trials(RunFolder& folder, Executor& executor, const Provenance& provenance,
                const Progress::Display& display, const std::atomic<bool>& interrupted);

/// A whole run, from the checks to the report. `name` goes into the default folder's name.
/// Returns the exit status, or throws spec::UsageError before any trial.
int run_scenarios(std::vector<spec::Scenario> scenarios, const std::string& name,
                  const RunOptions& options, const BackendRegistry& backends);

}  // namespace tandem::runner
