#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tandem/net/descriptor.hpp"
#include "tandem/runner/provenance.hpp"

// The files of a run. Every function throws spec::UsageError, naming the file and the cause.
namespace tandem::runner {

/// A folder that a run is writing to. While it exists, no other run can open that folder.
class RunFolder {
 public:
  enum class Mode {
    fresh,   ///< Refuses a folder that holds results.
    resume,  ///< Goes on with the run that the folder holds, if any.
  };

  /// When resuming, the stored run must have this provenance, and `plan` in all but its time, seed
  /// and gate.
  RunFolder(std::filesystem::path path, Plan plan, Mode mode, const Provenance& provenance);

  const std::filesystem::path& path() const { return path_; }
  const Plan& plan() const { return plan_; }
  /// In the order of running. A trial takes the place of an earlier one that did not count.
  std::span<const Trial> trials() const { return trials_; }
  /// The slots that have no trial that counts, in the order of running. Under `auto`, as many
  /// rounds as seem to be needed.
  std::vector<Slot> missing() const;

  Results results() const;

  /// On disk when this returns, or else kept for the next `save`.
  void append(const Trial& trial);
  /// Writes the trials that are not on disk yet. Returns why that failed, if it did.
  std::optional<std::string> save();

 private:
  void take_over_run(const Provenance& provenance);

  std::filesystem::path path_;
  Plan plan_;
  std::vector<Trial> trials_;
  net::Descriptor journal_;
  std::string unsaved_;  ///< The end of the journal, which may start in the middle of a line.
};

/// A reader, or a kill, finds the old file or the new one and never a part.
void replace_file(const std::filesystem::path& file, std::string text);

/// Replaces results.json, results.csv and summary.md.
void write_results(const std::filesystem::path& folder, const Results& results);

/// Writes a run's results from its plan and trials, where they are missing, damaged or behind. Any
/// other path is left as it is.
void complete_results(const std::filesystem::path& folder);

/// `results/NAME-TIME`, which does not exist yet.
std::filesystem::path new_folder_for(const std::string& name);
/// The latest folder that `new_folder_for` gave for this name.
std::optional<std::filesystem::path> latest_folder_for(const std::string& name);

}  // namespace tandem::runner
