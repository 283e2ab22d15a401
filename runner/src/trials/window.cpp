#include "window.hpp"

namespace tandem::runner {

Window::Window(Server& server, const std::vector<pid_t>& backend_keepers, Remote* remote_backend)
    : server_(server), remote_backend_(remote_backend) {
  using Switches = process::Meter::Switches;
  server_.ask_for_counters();
  if (const auto keeper = server_.keeper()) {
    // A built-in model counts its own, which spares the window a file read for each thread.
    meter_.emplace(*keeper, server_.built_in() ? Switches::skip : Switches::count);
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
  if (meter_) side.usage = meter_->finish();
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
    side.steal_share = static_cast<double>(now.stolen - machine_time_.stolen) /
                       static_cast<double>(now.total - machine_time_.total);
  }
  const auto counters = server_.take_counters();
  if (counters_ && counters) side.counters = counters_between(*counters_, *counters);
  return side;
}

}  // namespace tandem::runner
