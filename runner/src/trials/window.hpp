#pragma once

#include <optional>

#include "server.hpp"
#include "tandem/process/meter.hpp"

namespace tandem::runner {

/// The servers' side of one window.
struct ServerSide {
  std::optional<process::Usage> usage;
  std::optional<ServerCounters> counters;
  std::optional<double> backend_cores;
  std::optional<double> steal_share;
};

/// Watches a server, and the backend if there is one, from construction until `close`.
class Window {
 public:
  Window(Server& server, Server* backend);
  ServerSide close();

 private:
  Server& server_;
  MachineTime machine_time_ = read_machine_time();
  std::optional<process::Meter> meter_;
  std::optional<process::Meter> backend_meter_;
  std::optional<ServerOutput::Line> counters_;
};

/// From two of tandem-server's `stats` lines.
ServerCounters counters_between(const ServerOutput::Line& first, const ServerOutput::Line& last);

}  // namespace tandem::runner
