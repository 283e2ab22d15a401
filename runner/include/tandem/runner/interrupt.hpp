#pragma once

#include <atomic>

namespace tandem::runner {

/// From now on the first SIGINT, SIGTERM or SIGHUP only sets the flag returned, so that the caller
/// can save what it has. A second of the same kind ends the process. Under nohup, SIGHUP stays
/// ignored.
const std::atomic<bool>& catch_interruptions();

}  // namespace tandem::runner
