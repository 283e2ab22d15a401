#include "readings.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace tandem::runner {

HostReading HostReading::parse(const std::string& text) {
  HostReading r{std::chrono::steady_clock::now()};
  process::MemoryReading::Exact exact;
  std::istringstream(text) >> r.user_ticks >> r.kernel_ticks >> r.run_ns >> r.switches >>
      r.memory.processes >> r.memory.threads >> r.memory.resident >> r.memory.high_water >>
      exact.resident >> exact.unshared;
  if (exact.resident > 0) r.memory.exact = exact;
  return r;
}

HostWindow::HostWindow(const HostReading& first, bool peak_was_reset, double ticks_per_second)
    : first_(first), peak_was_reset_(peak_was_reset), tick_(1 / ticks_per_second) {
  add(first);
}

void HostWindow::add(const HostReading& reading) {
  latest_ = reading;
  process::MemoryReading memory = reading.memory;
  if (!peak_was_reset_ || memory.processes != 1) memory.high_water = memory.resident;
  memory_.add(memory);
  usage_.peak_threads = std::max(usage_.peak_threads, memory.threads);
}

void HostWindow::close() {
  const double user = std::max(0.0, latest_.user_ticks - first_.user_ticks) * tick_;
  const double ticked = user + std::max(0.0, latest_.kernel_ticks - first_.kernel_ticks) * tick_;
  // The threads' own clocks are exact, but miss those that have ended or were too many to read.
  const double exact = (latest_.run_ns - first_.run_ns) / 1e9;
  const double rounding = 2 * tick_ * static_cast<double>(latest_.memory.processes + 1);
  const bool is_whole = first_.run_ns > 0 && exact > 0 && std::abs(exact - ticked) <= rounding &&
                        latest_.switches >= first_.switches;
  const double total = is_whole ? exact : ticked;
  usage_.seconds = std::chrono::duration<double>(latest_.at - first_.at).count();
  usage_.user_seconds = ticked > 0 ? total * user / ticked : total;
  usage_.kernel_seconds = std::max(0.0, total - usage_.user_seconds);
  if (is_whole) {
    usage_.context_switches = static_cast<std::uint64_t>(latest_.switches - first_.switches);
  }
}

process::Usage HostWindow::usage() const {
  process::Usage usage = usage_;
  usage.peak_memory_bytes = memory_.bytes();
  return usage;
}

}  // namespace tandem::runner
