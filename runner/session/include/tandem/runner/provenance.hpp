#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "tandem/runner/plan.hpp"

// What a run was made with, so that a resumed run never mixes trials of different things.
namespace tandem::runner {

struct Provenance {
  std::string inputs;  ///< All that the scenarios send and start, secrets included.
  /// Tandem's own programs, and the files that the arm's command and its shell scripts name.
  std::function<FileStamps(const Slot&)> programs = [](const Slot&) { return FileStamps(); };
};

/// `scenarios` must outlive the result.
Provenance provenance_of(std::span<const spec::Scenario> scenarios);

/// Salted and slow, so that it can be saved although `inputs` may hold a weak password. It takes
/// the salt of `like`, an earlier digest, so that the two can be compared.
std::string digest_of(std::string_view inputs, const std::optional<std::string>& like = {});

/// Without those that differ in `later`, such as a log that the server writes.
FileStamps unchanged(FileStamps stamps, const FileStamps& later);

/// The name of a program that was the same throughout an arm's trials, and is another now.
std::optional<std::string> changed_program(const Plan& plan, std::span<const Trial> trials,
                                           const Provenance& now);

}  // namespace tandem::runner
