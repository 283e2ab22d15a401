#pragma once

#include <array>

#include "steps.hpp"

namespace tandem::traces {

/// p50, p90 and p99 in nanoseconds.
using Percentiles = std::array<double, 3>;

/// Those of a route's requests that one list of steps describes.
struct Variant {
  double requests = 0;
  bool fails = false;
  std::string remark;  ///< What sets them apart.
  std::uint64_t reply_size = 0;
  Steps steps;
};

struct RouteModel {
  std::string method;
  std::string path;
  std::size_t requests = 0;
  std::vector<Variant> variants;
  Percentiles traced{};  ///< As in a run, of the requests that succeeded, if any did.
  Percentiles simulated{};
};

/// Splits the requests by shape, and then by their time if that is needed to match the percentiles.
/// Without `cpu`, that is guessed.
RouteModel fit_route(const Operation& route, std::vector<const Request*> requests,
                     std::optional<spec::Duration> cpu, const Numbering<Operation>& operations);

}  // namespace tandem::traces
