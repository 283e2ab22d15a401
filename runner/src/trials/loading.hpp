#pragma once

#include "../companions/companion.hpp"
#include "server.hpp"
#include "tandem/runner/executor.hpp"

// What a trial does with a server once it has been started. All of it throws TrialEnded, or
// Interrupted where the watcher ends the trial.
namespace tandem::runner {

struct Interrupted {};

/// The server stayed silent for the whole of its time to get ready.
struct NeverReady : TrialEnded {
  explicit NeverReady(const TrialEnded& ending) : TrialEnded(ending) {}
};

struct Loading {
  Server& server;
  Server* backend;
  const spec::Arm& arm;
  spec::LoadSpec load;  ///< With the server's URL and the round's seed.
  std::vector<int> cpus;
  const spec::Redactor& redactor;
  Watcher& watcher;
  std::vector<Companion*> companions;
  std::vector<int> server_cpus;  ///< None, unless the server has them to itself.
};

/// Polls until the arm's `ready` path succeeds or, without one, until any reply comes.
void await_ready(const Loading& loading);

/// Makes the load, and makes sure that the server lived through it.
Measurement measure(const Loading& loading);

}  // namespace tandem::runner
