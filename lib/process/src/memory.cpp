#include "tandem/process/memory.hpp"

#include <algorithm>

#include "procfs.hpp"

namespace tandem::process {
namespace {

std::uint64_t bytes_in(std::string_view text, std::string_view key) {
  return procfs::field(text, key) * 1024;
}

std::uint64_t excess(std::uint64_t size, std::uint64_t over) { return size - std::min(size, over); }

}  // namespace

bool MemoryReading::may_lag() const {
  constexpr std::uint64_t most_per_thread = std::uint64_t{64} * 4096;
  return threads >= processes + 16 && threads * most_per_thread >= resident / 10;
}

std::uint64_t MemoryReading::lag() const { return exact ? excess(exact->resident, resident) : 0; }

MemoryReading sum_memory(std::span<const MemoryFiles> processes, Precision precision) {
  MemoryReading sum;
  MemoryReading::Exact exact;
  std::uint64_t most_files = 0;
  for (const auto& [peak_was_reset, status, rollup, status_after] : processes) {
    std::uint64_t resident = bytes_in(status, "VmRSS");
    sum.processes += resident > 0 ? 1 : 0;
    sum.threads += procfs::field(status, "Threads");
    sum.high_water += peak_was_reset ? bytes_in(status, "VmHWM") : resident;
    if (precision == Precision::exact) {
      // Growth during the walk must not pass for lag.
      resident = std::max(resident, bytes_in(status_after, "VmRSS"));
      const std::uint64_t walked = bytes_in(rollup, "Rss");
      const std::uint64_t size = walked > 0 ? walked : resident;
      const std::uint64_t anonymous_share = bytes_in(rollup, "Pss_Anon");
      exact.resident += size;
      exact.unshared +=
          anonymous_share > 0 ? anonymous_share + bytes_in(rollup, "Pss_Shmem") : size;
      if (anonymous_share > 0) {
        const std::uint64_t other = bytes_in(rollup, "Anonymous") + bytes_in(status, "RssShmem");
        most_files = std::max(most_files, excess(size, other));
      }
    }
    sum.resident += resident;
  }
  // Mapped files count as those of the process that has most, so that other programs on the
  // machine change nothing.
  exact.unshared += most_files;
  if (precision == Precision::exact) sum.exact = exact;
  return sum;
}

void MemoryPeak::add(const MemoryReading& reading) {
  threads_ = std::max(threads_, reading.threads);
  // A high-water mark that has not risen belongs to an earlier moment, with another lag.
  const std::uint64_t size = reading.high_water > high_water_ ? reading.high_water : 0;
  high_water_ = std::max(high_water_, reading.high_water);
  std::uint64_t& largest = sizes_since_[reading.threads];
  largest = std::max({largest, size, reading.resident});
  if (!reading.exact) return count(reading.threads, largest);
  last_exact_ = reading;
  for (const auto& [threads, earlier] : sizes_since_) count(threads, earlier);
  sizes_since_.clear();
}

void MemoryPeak::count(std::uint64_t threads, std::uint64_t size) {
  const std::uint64_t lag = last_exact_.lag();
  const bool has_fewer = threads < last_exact_.threads;
  peak_ = std::max(peak_, size + (has_fewer ? lag * threads / last_exact_.threads : lag));
}

std::uint64_t MemoryPeak::bytes() const {
  if (!last_exact_.exact || last_exact_.processes < 2) return peak_;
  return excess(peak_, excess(last_exact_.exact->resident, last_exact_.exact->unshared));
}

}  // namespace tandem::process
