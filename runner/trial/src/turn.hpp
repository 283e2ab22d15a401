#pragma once

#include <atomic>
#include <thread>

#include "tandem/load/result.hpp"
#include "tandem/runner/backend.hpp"

// What a trial does with a server once it has been started. It throws TrialEnded or Interrupted.
namespace tandem::runner {

inline constexpr const char* out_of_threads_reason =
    "the system allowed no more threads; raise ulimit -u, or the pids.max of the container or "
    "service";

/// The server gave no good reply in the whole of its time to get ready.
struct NeverReady : TrialEnded {
  explicit NeverReady(const TrialEnded& ending) : TrialEnded(ending) {}
};

/// `load`, sent to `url`. Its requests keep their names, which all arms have to share.
spec::LoadSpec aimed_at(const std::string& url, spec::LoadSpec load);

/// Polls until the server gives a good reply, and returns how long that reply took.
spec::Duration await_ready(const ActiveTrial& trial);

/// One window of load, from both sides.
struct Turn {
  load::Result load;
  Measurement server;    ///< With only the servers' side filled in.
  bool held_up = false;  ///< The runner or its generator stood still for a while.
};

/// Makes the load, and makes sure that the server lived through it. `is_short` says that the window
/// is short on purpose.
Turn take_turn(const ActiveTrial& trial, const spec::LoadSpec& load, bool is_short);

/// Keeps what the analysis needs of one arm's turns, without secrets. There must be one.
Measurement measurement_of(std::vector<Turn> turns, const ActiveTrial& trial);

/// Notices when this whole process stands still, as under Ctrl-Z or on a paused virtual machine.
class SuspensionWatch {
 public:
  SuspensionWatch();
  bool was_suspended() const;

 private:
  std::atomic<std::chrono::steady_clock::time_point> last_awake_;
  std::atomic<bool> was_suspended_ = false;
  std::jthread thread_;
};

}  // namespace tandem::runner
