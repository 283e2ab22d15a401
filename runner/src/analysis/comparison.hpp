#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// With fewer, there is no winner.
inline constexpr std::size_t least_rounds = 3;

/// One of the two arms of a comparison.
struct Side {
  const Rounds& rounds;
  const ArmFigures& figures;
};

Comparison compare(const Setting& setting, const Side& baseline, const Side& arm);

}  // namespace tandem::runner
