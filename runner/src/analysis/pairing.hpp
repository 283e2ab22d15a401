#pragma once

#include "rounds.hpp"

// Two arms, round by round. A round counts where both were measured or failed by their own fault.
namespace tandem::runner {

struct Pairing {
  std::size_t rounds = 0;
  std::vector<double> ratios;  ///< Arm over baseline.
  std::size_t lost = 0;        ///< Rounds in which either crashed or had no goodput.
  std::size_t lost_by_baseline = 0;
  std::size_t lost_by_arm = 0;
};

Pairing pair_rounds(const Rounds& baseline, const Rounds& arm, const Figure& figure);

struct ErrorGap {
  std::string arm;  ///< The one that fails more.
  double rate = 0;
  double other = 0;
};

/// Present where one of the two fails clearly more requests. A failed trial fails them all.
std::optional<ErrorGap> clear_error_gap(const Rounds& one, const Rounds& other, double margin);

}  // namespace tandem::runner
