#include "tandem/runner/interrupt.hpp"

#include <chrono>
#include <csignal>

namespace tandem::runner {
namespace {

using Instant = std::chrono::steady_clock::time_point;

std::atomic<bool> interruption_came = false;
std::atomic<Instant> first_interruption = Instant::max();

// timeout(1) and others signal both the process and its group, so one request can come twice.
void on_interruption(int number) {
  const Instant now = std::chrono::steady_clock::now();
  if (!interruption_came.exchange(true)) {
    first_interruption = now;
  } else if (now - first_interruption.load() > std::chrono::milliseconds(500)) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

const std::atomic<bool>& catch_interruptions() {
  std::signal(SIGINT, on_interruption);
  std::signal(SIGTERM, on_interruption);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, on_interruption);
  return interruption_came;
}

void stop_catching_interruptions() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
}

}  // namespace tandem::runner
