#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

namespace tandem::process {

/// What a tree of processes used between two moments.
struct Usage {
  double seconds = 0;  ///< Between those moments.
  double user_seconds = 0;
  double kernel_seconds = 0;
  /// Resident, with the pages that the tree's processes share counted once.
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t peak_threads = 0;
  /// Absent where not asked for, and where threads that have ended did much of the work: the
  /// kernel keeps their CPU time, but not their switches.
  std::optional<std::uint64_t> context_switches;

  double cores() const { return (user_seconds + kernel_seconds) / seconds; }
};

/// The seconds of CPU that a tree of processes had used at one moment.
struct CpuTime {
  std::chrono::steady_clock::time_point at;
  double total = 0;  ///< Exact. The two parts below are sampled by the kernel, tick by tick.
  double user = 0;
  double kernel = 0;
};

class MemoryPeak;

/// All but the switches. `cpu_seconds` are shared out as the ticks were.
Usage usage_between(const CpuTime& start, const CpuTime& end, double cpu_seconds,
                    const MemoryPeak& memory);

/// Measures the descendants of a Child's keeper, from construction until `finish`. It looks at
/// their memory and threads five times a second, on a thread of its own. It walks their page
/// tables at the end, and before that only where many threads may hide memory: see memory.hpp.
class Meter {
 public:
  /// Counting switches reads one file for each thread, at each end.
  enum class Switches { count, skip };

  Meter(pid_t keeper, Switches switches);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  Usage finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tandem::process
