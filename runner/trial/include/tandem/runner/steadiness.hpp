#pragma once

#include <optional>
#include <span>

namespace tandem::runner {

/// One turn of a warm-up.
struct WarmupSample {
  double t_s = 0;  ///< Its end, from the warm-up's start.
  /// The mean. Under closed load it moves with the goodput, and no wave upsets it.
  std::optional<double> latency_us;
  std::optional<double> cpu_us_per_request;
  double compiling_s = 0;  ///< CPU time of a JIT's threads, since the server started.
};

/// Whether the second half of a warm-up shows a server that has stopped changing.
bool is_steady(std::span<const WarmupSample> samples);

}  // namespace tandem::runner
