#pragma once

#include <optional>
#include <span>
#include <vector>

namespace tandem::runner {

/// One turn of a warm-up.
struct WarmupSample {
  double t_s = 0;  ///< Its end, from the warm-up's start.
  /// The mean. Under closed load it moves with the goodput, and no wave upsets it.
  std::optional<double> latency_us;
  std::optional<double> cpu_us_per_request;
  double compiling_s = 0;  ///< CPU time of a JIT's threads, since the server started.
};

/// Follows the mean latency from turn to turn, without the noise of which routes were drawn.
class MixLatency {
 public:
  struct Route {
    double replies = 0;
    double mean_us = 0;
  };
  /// Each turn names the same routes in the same order. Nothing for a turn without a reply.
  std::optional<double> after(std::span<const Route> turn);

 private:
  std::vector<double> last_us_;
  std::optional<double> latency_us_;
};

/// Whether the second half of a warm-up shows a server that has stopped changing.
bool is_steady(std::span<const WarmupSample> samples);

}  // namespace tandem::runner
