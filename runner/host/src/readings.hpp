#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "tandem/process/memory.hpp"
#include "tandem/process/meter.hpp"

namespace tandem::runner {

/// Sums over a tree of processes on another host, as session.sh's `measure` prints them.
struct HostReading {
  std::chrono::steady_clock::time_point at;
  double user_ticks = 0;
  double kernel_ticks = 0;
  double run_ns = 0;  ///< Of the threads that are alive, as are the switches.
  double switches = 0;
  process::MemoryReading memory;  ///< Its `high_water` is by VmHWM, reset or not.

  static HostReading parse(const std::string& text);
};

/// Makes of one window's readings what process::Meter would have found there.
class HostWindow {
 public:
  /// `peak_was_reset`: the kernel's own peak counts from `first`.
  HostWindow(const HostReading& first, bool peak_was_reset, double ticks_per_second);

  void add(const HostReading& reading);
  /// The latest reading ends the window. Later ones only tell the memory.
  void close();
  process::Usage usage() const;

 private:
  HostReading first_;
  HostReading latest_;
  bool peak_was_reset_;
  double tick_;
  process::MemoryPeak memory_;
  process::Usage usage_;
};

}  // namespace tandem::runner
