#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

// Before Linux 6.2 each thread holds back its last 64 page faults from VmRSS and VmHWM, and that
// is all that a waiting thread ever has. smaps_rollup is exact, but walks the page tables.
namespace tandem::process {

/// Sums over some processes at one moment, in bytes.
struct MemoryReading {
  struct Exact {
    std::uint64_t resident = 0;
    std::uint64_t unshared = 0;  ///< With the pages that they share counted once.
  };

  std::uint64_t processes = 0;
  std::uint64_t threads = 0;
  std::uint64_t resident = 0;    ///< By VmRSS.
  std::uint64_t high_water = 0;  ///< The same, but by VmHWM where that covers the window alone.
  std::optional<Exact> exact;    ///< By smaps_rollup; by VmRSS for a process that hides it.

  /// Whether the threads are so many that they could hide a tenth of the memory.
  bool may_lag() const;
  /// What an exact reading found beyond VmRSS.
  std::uint64_t lag() const;
};

enum class Precision { counters, exact };

/// The text of one process's files in /proc. The last two are for an exact reading.
struct MemoryFiles {
  bool peak_was_reset = false;  ///< At the window's start, so that its VmHWM counts.
  std::string status;
  std::string rollup;
  std::string status_after;
};

MemoryReading sum_memory(std::span<const MemoryFiles> processes, Precision precision);

/// The peak of a window's readings. Each is corrected by the lag that the exact ones before and
/// after it found, so these may be few.
class MemoryPeak {
 public:
  void add(const MemoryReading& reading);
  /// Less what the last exact reading found to be counted twice.
  std::uint64_t bytes() const;
  std::uint64_t threads() const { return threads_; }

 private:
  void count(std::uint64_t threads, std::uint64_t size);

  MemoryReading last_exact_;
  std::map<std::uint64_t, std::uint64_t> sizes_since_;  ///< The largest for each count of threads.
  std::uint64_t high_water_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t threads_ = 0;
};

}  // namespace tandem::process
