#pragma once

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// Figures, verdicts and findings from any part of a plan's trials. It reads no clock or file, and
/// writes no sentence.
Results analyse(const Plan& plan, std::span<const Trial> trials);

/// One point of that, which says whether it needs another round.
PointResult analyse_point(const Plan& plan, std::span<const Trial> trials, const Slot& slot);
/// How many rounds the point will probably have had in the end.
std::size_t rounds_expected(const ScenarioPlan& scenario, const PointResult& point);

/// Why a run exits with status 1.
struct RunFailure {
  enum class Kind { gate, trials, all_skipped, objective, no_goodput, invalid };
  Kind kind = Kind::gate;
  std::string scenario;
  std::string arm;
};

std::optional<RunFailure> failure_of(const Results& results);

}  // namespace tandem::runner
