#include "tandem/process/remote_meter.hpp"

#include <cmath>
#include <sstream>
#include <vector>

namespace tandem::process {

void RemoteMeter::add_clocks(const std::string& sums) {
  CpuTime& time = end_.time;
  time.at = std::chrono::steady_clock::now();
  std::istringstream(sums) >> end_.processes >> time.user >> time.kernel >> time.total >>
      end_.switches;
  time.user *= tick_;
  time.kernel *= tick_;
  time.total /= 1e9;
  if (!start_) start_ = end_;
}

void RemoteMeter::add_memory_line(std::string_view line) {
  const std::string_view path = line.substr(0, line.find(':'));
  if (path == line) return;
  const std::string folder(path.substr(0, path.rfind('/')));
  MemoryFiles& files = files_[folder];
  files.peak_was_reset = folder == reset_folder_;
  std::string& status = files.rollup.empty() ? files.status : files.status_after;
  (path.ends_with("/status") ? status : files.rollup) +=
      '\n' + std::string(line.substr(path.size() + 1));
}

bool RemoteMeter::end_memory_reading(Precision precision) {
  std::vector<MemoryFiles> processes;
  for (auto& [folder, files] : std::exchange(files_, {})) processes.push_back(std::move(files));
  const MemoryReading reading = sum_memory(processes, precision);
  memory_.add(reading);
  return !reading.exact && reading.may_lag() && lagging_readings_++ % 4 == 0;
}

Usage RemoteMeter::usage() const {
  const Clocks start = start_.value_or(end_);
  const double ticked = end_.time.user + end_.time.kernel - start.time.user - start.time.kernel;
  // The threads' own clocks are exact, but miss those that have ended or were too many to read.
  const double exact = end_.time.total - start.time.total;
  const bool is_whole = start.time.total > 0 && exact > 0 && end_.switches >= start.switches &&
                        std::abs(exact - ticked) <= 2 * tick_ * (end_.processes + 1);
  Usage usage = usage_between(start.time, end_.time, is_whole ? exact : ticked, memory_);
  if (is_whole) usage.context_switches = end_.switches - start.switches;
  return usage;
}

}  // namespace tandem::process
