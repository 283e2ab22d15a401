#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tandem/process/memory.hpp"
#include "tandem/process/meter.hpp"

namespace tandem::process {

/// Makes of what a shell reads from /proc on another host what a Meter would have found there.
class RemoteMeter {
 public:
  /// The VmHWM of `reset_folder` counts from the window's start.
  RemoteMeter(double ticks_per_second, std::string reset_folder)
      : tick_(1 / ticks_per_second), reset_folder_(std::move(reset_folder)) {}

  /// Sums over the processes: their number, user ticks and kernel ticks, then the nanoseconds and
  /// switches of their live threads. The first call starts the window, and the latest ends it.
  void add_clocks(const std::string& sums);
  /// A line of `grep -H` from a process's status, then perhaps its smaps_rollup and status again.
  void add_memory_line(std::string_view line);
  /// Makes one reading of those lines. Returns whether an exact one should follow: walking the page
  /// tables costs the server, so that is only after every fourth that may lag.
  bool end_memory_reading(Precision precision);

  Usage usage() const;

 private:
  struct Clocks {
    CpuTime time;
    double processes = 0;
    std::uint64_t switches = 0;
  };

  double tick_;
  std::string reset_folder_;
  std::optional<Clocks> start_;
  Clocks end_;
  std::map<std::string, MemoryFiles> files_;  ///< By folder.
  MemoryPeak memory_;
  unsigned lagging_readings_ = 0;
};

}  // namespace tandem::process
