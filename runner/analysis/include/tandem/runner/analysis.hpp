#pragma once

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// Figures, verdicts and findings from any part of a plan's trials. It reads no clock or file, and
/// writes no sentence.
Results analyse(const Plan& plan, std::span<const Trial> trials);

/// Why a run exits with status 1.
struct RunFailure {
  enum class Kind { gate, trials, all_skipped, objective, no_goodput, invalid };
  Kind kind = Kind::gate;
  std::string scenario;
  std::string arm;
};

std::optional<RunFailure> failure_of(const Results& results);

}  // namespace tandem::runner
