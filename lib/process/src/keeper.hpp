#pragma once

#include "tandem/process/child.hpp"

// The keeper is a forked copy of this process that stands between it and a program. It adopts the
// program's orphans, and kills them all when its channel closes, which the kernel sees to even
// after a SIGKILL. It ends when it has no descendants left.
namespace tandem::process::keeper {

/// To the keeper.
struct Command {
  int signal = 0;
  bool whole_tree = false;
};

/// From the keeper: first the errno of the start, or 0; later the program's wait status.
using Report = int;

/// Call in the child of a fork, with all signals blocked. `channel` is a SOCK_SEQPACKET socket.
/// `input` counts only where the launch takes one.
[[noreturn]] void become(const Launch& launch, int channel, int output, int input);

}  // namespace tandem::process::keeper
