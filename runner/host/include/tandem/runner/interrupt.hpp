#pragma once

#include <atomic>

namespace tandem::runner {

/// From now on the first SIGINT, SIGTERM or SIGHUP only sets the flag returned, so that the caller
/// can save what it has. Another, over half a second later, ends the process. Under nohup, SIGHUP
/// stays ignored.
const std::atomic<bool>& catch_interruptions();

/// For when all is saved.
void stop_catching_interruptions();

}  // namespace tandem::runner
