#include "watch.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <utility>

namespace tandem::runner {
namespace {

constexpr std::chrono::seconds longest_drain(60);

Ledger::Time monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace

std::string MessageWatch::variable() const {
  return fmt::format("{}={}", spec::journal_variable, file_.string());
}

void MessageWatch::on_window_start() {
  span_.start = monotonic_now();
  if (!kill_at_) return;
  killer_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, *kill_at_, [] { return false; });
    killed_ = !stop.stop_requested() && !victim->ending();
    if (killed_) victim->kill();
  });
}

void MessageWatch::on_window_end() {
  span_.end = monotonic_now();
  killer_ = {};
}

/// A line that is only partly there is read again next time.
void MessageWatch::read_new_lines() {
  std::string line;
  while (std::getline(journal_, line) && !journal_.eof()) ledger_.add(line);
  journal_.clear();
  journal_.seekg(-std::ssize(line), std::ios::cur);
}

MessageFigures MessageWatch::drain(const Loading& loading) {
  if (kill_at_ && !killed_) {
    throw TrialEnded(Status::spoiled,
                     "no consumer was killed: it had ended, or kill_consumer is past the window");
  }
  span_.load_end = monotonic_now();
  Ledger::Time last_progress = span_.load_end;
  for (std::size_t before = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    read_new_lines();
    span_.given_up = monotonic_now();
    const std::size_t open = ledger_.open_from_before(span_.load_end);
    if (std::exchange(before, open) != open) last_progress = span_.given_up;
    span_.stalled = span_.given_up - last_progress > loading.load.timeout;
    const bool overdue = span_.given_up - span_.load_end > longest_drain + loading.load.timeout;
    if (open == 0 || span_.stalled || overdue) return ledger_.figures(span_);
    if (!loading.watcher.keep_going()) throw Interrupted();
    if (const auto how = loading.server.ending()) {
      throw loading.server.failure("crashed while its consumers caught up: it " + *how);
    }
  }
}

}  // namespace tandem::runner
