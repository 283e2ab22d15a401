#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tandem/net/descriptor.hpp"
#include "tandem/runner/results.hpp"

// The files of a run. Every function throws spec::UsageError, naming the file and the cause.
namespace tandem::runner {

/// A folder that a run is writing to. While it exists, no other run can open that folder.
class RunFolder {
 public:
  enum class Mode {
    fresh,   ///< Refuses a folder that holds results.
    resume,  ///< Goes on with the run that the folder holds, if any.
  };

  /// When resuming, the stored plan must be `plan` in all but its time, seed and gate.
  RunFolder(std::filesystem::path path, Plan plan, Mode mode);

  const std::filesystem::path& path() const { return path_; }
  const Plan& plan() const { return plan_; }
  std::span<const Trial> trials() const { return trials_; }

  /// On disk when this returns.
  void append(const Trial& trial);

 private:
  void take_over_run();

  std::filesystem::path path_;
  Plan plan_;
  std::vector<Trial> trials_;
  net::Descriptor journal_;
};

/// Replaces results.json and results.csv, each at once.
void write_results(const std::filesystem::path& folder, const Results& results);

/// Writes the results of a run that was killed, from its plan and trials. Any other path is left
/// as it is.
void complete_results(const std::filesystem::path& folder);

/// `results/NAME-TIME`, which does not exist yet.
std::filesystem::path new_folder_for(const std::string& name);
/// The latest folder that `new_folder_for` gave for this name.
std::optional<std::filesystem::path> latest_folder_for(const std::string& name);

}  // namespace tandem::runner
