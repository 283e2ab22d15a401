#include "window.hpp"

namespace tandem::runner {

Window::Window(Server& server, Server* backend) : server_(server) {
  using Switches = process::Meter::Switches;
  server_.ask_for_counters();
  if (const auto keeper = server_.keeper()) {
    // A built-in model counts its own, which spares the window a file read for each thread.
    meter_.emplace(*keeper, server_.built_in() ? Switches::skip : Switches::count);
  }
  if (backend != nullptr) backend_meter_.emplace(*backend->keeper(), Switches::skip);
  counters_ = server_.take_counters();
}

ServerSide Window::close() {
  ServerSide side;
  server_.ask_for_counters();
  if (meter_) side.usage = meter_->finish();
  if (backend_meter_) side.backend_cores = backend_meter_->finish().cores();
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
