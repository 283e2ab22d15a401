#pragma once

#include "../worker.hpp"
#include "tandem/load/run.hpp"

namespace tandem::load {

/// What ties a run to the runs of other ranks.
class Coordinator {
 public:
  virtual ~Coordinator() = default;

  /// Called when all is ready. Returns the moment that is to be time 0.
  virtual std::chrono::steady_clock::time_point await_start() = 0;
  /// Called for each interval of the series in order, by one thread at a time.
  virtual void keep(const Timeline::Slice& slice) = 0;
  /// Called while the connections are still open.
  virtual void finish(const Result& result, const Diagnostics& diagnostics) = 0;
};

/// Makes one rank's part of a load.
void run_coordinated(const spec::LoadSpec& part, const Control& control, Coordinator& coordinator);

/// As `run`, on the ranks that `spec.launcher` starts.
Result run_on_ranks(const spec::LoadSpec& spec, const Control& control);

}  // namespace tandem::load
