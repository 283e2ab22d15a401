#pragma once

#include "tandem/load/result.hpp"
#include "tandem/runner/backend.hpp"

// What a trial does with a server once it has been started. It throws TrialEnded or Interrupted.
namespace tandem::runner {

inline constexpr const char* out_of_threads_reason =
    "the system allowed no more threads; raise ulimit -u, or the pids.max of the container or "
    "service";

/// The server stayed silent for the whole of its time to get ready.
struct NeverReady : TrialEnded {
  explicit NeverReady(const TrialEnded& ending) : TrialEnded(ending) {}
};

/// `load`, sent to `url`. Its requests keep their names, which all arms have to share.
spec::LoadSpec aimed_at(const std::string& url, spec::LoadSpec load);

/// Polls until the arm's `ready` path succeeds or, without one, until any reply comes.
void await_ready(const ActiveTrial& trial);

/// Makes the load, and makes sure that the server lived through it.
Measurement measure(const ActiveTrial& trial);

/// Adds what the analysis needs of the generator's side of a window, without secrets.
void add_load_result(Measurement& measurement, const load::Result& result,
                     const spec::Redactor& redactor);

}  // namespace tandem::runner
