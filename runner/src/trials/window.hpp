#pragma once

#include <list>
#include <optional>
#include <vector>

#include "server.hpp"
#include "tandem/process/meter.hpp"

namespace tandem::runner {

/// The servers' side of one window.
struct ServerSide {
  std::optional<process::Usage> usage;
  std::optional<ServerCounters> counters;
  std::optional<double> backend_cores;
  std::optional<double> steal_share;
  std::optional<double> intruded_share;
  std::optional<HostUse> server_host;
  std::optional<HostUse> backend_host;
  bool out_of_threads = false;  ///< The system let the server start no more.
};

/// Watches a server, and whatever it calls, from construction until `close`.
class Window {
 public:
  /// `own_cpus` are those that nothing of the trial but the server runs on.
  Window(Server& server, std::vector<int> own_cpus, const std::vector<pid_t>& backend_keepers,
         Remote* remote_backend);
  ServerSide close();

 private:
  std::optional<double> intruded_share(const process::Usage& usage) const;

  Server& server_;
  std::vector<int> own_cpus_;
  Remote* remote_backend_;
  MachineTime machine_time_ = read_machine_time();
  std::optional<process::Meter> meter_;
  MachineTime own_time_;
  std::list<process::Meter> backend_meters_;
  std::optional<ServerOutput::Line> counters_;
};

/// From two of tandem-server's `stats` lines.
ServerCounters counters_between(const ServerOutput::Line& first, const ServerOutput::Line& last);

}  // namespace tandem::runner
