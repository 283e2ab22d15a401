#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "catalogue.hpp"

namespace tandem::flux::test {

/// Entries of the catalogue in a row, and what the list model says of them.
struct RandomPipeline {
  RandomPipeline(const Ints& input, const std::vector<std::size_t>& picks, Scheduler& scheduler)
      : expected(input) {
    Fused fused = fused_list(input);
    auto pick = picks.begin();
    for (; pick != picks.end() && entry(*pick).fuse && entry(*pick).ordered; ++pick) {
      fused = note(*pick).fuse(fused);
    }
    flux = watch.over(erased(fused));
    for (; pick != picks.end(); ++pick) {
      flux = note(*pick).apply(flux, scheduler);
      if (entry(*pick).ordered) continue;
      flux = sorted(flux);
      std::ranges::sort(expected);
    }
  }

  Watch watch;
  Items flux;
  Ints expected;
  std::string names;

 private:
  static const Entry& entry(std::size_t pick) { return catalogue()[pick % catalogue().size()]; }

  const Entry& note(std::size_t pick) {
    names += " | " + entry(pick).name;
    expected = entry(pick).model(expected);
    return entry(pick);
  }
};

}  // namespace tandem::flux::test
