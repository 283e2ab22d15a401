#pragma once

#include <list>

#include "tandem/runner/backend.hpp"
#include "tandem/runner/machine.hpp"

namespace tandem::runner {

/// Watches a trial's server, and whatever that calls, from construction until `close`.
class Window {
 public:
  explicit Window(const ActiveTrial& trial);
  /// With only the servers' side filled in.
  Measurement close();
  /// Whether the system let the server start no more threads, as of `close`.
  bool out_of_threads() const { return out_of_threads_; }

 private:
  const ActiveTrial& trial_;
  MachineTime machine_time_ = read_machine_time();
  MachineTime own_time_;
  std::list<process::Meter> backend_meters_;
  std::optional<Server::Stats> stats_;
  bool out_of_threads_ = false;
};

}  // namespace tandem::runner
