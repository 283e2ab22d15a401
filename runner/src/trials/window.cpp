#include "window.hpp"

#include <latch>

namespace tandem::runner {
namespace {

/// A server that was started from here shares this process's limits on threads.
bool has_threads_to_spare() {
  constexpr int spare = 4;
  std::latch tried(1);
  std::vector<std::jthread> threads;
  try {
    while (threads.size() < spare) threads.emplace_back([&] { tried.wait(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the count tells.
  }
  tried.count_down();
  return threads.size() == spare;
}

}  // namespace

Window::Window(Server& server, std::vector<int> own_cpus, const std::vector<pid_t>& backend_keepers,
               Remote* remote_backend)
    : server_(server), own_cpus_(std::move(own_cpus)), remote_backend_(remote_backend) {
  using Switches = process::Meter::Switches;
  server_.ask_for_counters();
  if (const auto keeper = server_.keeper()) {
    // A built-in model counts its own, which spares the window a file read for each thread.
    meter_.emplace(*keeper, server_.built_in() ? Switches::skip : Switches::count);
    own_time_ = read_machine_time(own_cpus_);
  }
  for (const pid_t keeper : backend_keepers) backend_meters_.emplace_back(keeper, Switches::skip);
  for (Remote* remote : {server_.remote(), remote_backend_}) {
    if (remote) remote->open_window();
  }
  counters_ = server_.take_counters();
}

ServerSide Window::close() {
  ServerSide side;
  server_.ask_for_counters();
  if (meter_) {
    side.usage = meter_->finish();
    if (!server_.remote()) side.intruded_share = intruded_share(*side.usage);
  }
  for (process::Meter& meter : backend_meters_) {
    side.backend_cores = side.backend_cores.value_or(0) + meter.finish().cores();
  }
  if (Remote* remote = server_.remote()) {
    side.usage = remote->close_window();
    side.server_host = remote->host();
  }
  if (const auto usage = remote_backend_ ? remote_backend_->close_window() : std::nullopt) {
    side.backend_cores = side.backend_cores.value_or(0) + usage->cores();
    side.backend_host = remote_backend_->host();
  }
  const MachineTime now = read_machine_time();
  if (now.total > machine_time_.total) {
    side.steal_share = (now.stolen - machine_time_.stolen) / (now.total - machine_time_.total);
  }
  const auto counters = server_.take_counters();
  if (counters_ && counters) side.counters = counters_between(*counters_, *counters);
  side.out_of_threads = (side.counters && side.counters->threads_refused_per_s > 0) ||
                        (meter_ && !has_threads_to_spare());
  return side;
}

std::optional<double> Window::intruded_share(const process::Usage& usage) const {
  constexpr double shortest_s = 0.4;  // /proc/stat counts in hundredths of a second.
  if (own_cpus_.empty() || usage.seconds < shortest_s) return std::nullopt;
  return share_of_others(own_time_, read_machine_time(own_cpus_),
                         usage.seconds * static_cast<double>(own_cpus_.size()),
                         usage.seconds * usage.cores());
}

}  // namespace tandem::runner
