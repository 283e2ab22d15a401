#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/anchor.hpp"
#include "tandem/flux/scheduler.hpp"

namespace tandem::flux::detail {

/// An operation's task, which keeps the operation alive while it is posted. It calls
/// `Owner::on_alarm()` or `Owner::on_rejected(Error)`. It is posted once at a time.
template <class Owner>
class Alarm final : Task {
 public:
  Alarm(Owner& owner, Scheduler& scheduler) : owner_(owner), scheduler_(scheduler) {}

  TimePoint now() const { return scheduler_.now(); }

  void post() {
    owner_.anchor().retain();
    scheduler_.post(*this);
  }

  /// Does not go off after `stop`, unless the two race.
  void set(TimePoint due) {
    if (stopped_.load()) return;
    owner_.anchor().retain();
    scheduler_.post_at(*this, due);
    if (stopped_.load()) withdraw();
  }

  void stop() {
    if (!stopped_.exchange(true)) withdraw();
  }

  bool stopped() const { return stopped_.load(); }

  /// True if the task was waiting, and now will not run.
  bool withdraw() {
    if (!scheduler_.cancel(*this)) return false;
    owner_.anchor().release();
    return true;
  }

 private:
  void run() noexcept override {
    const Hold hold = Hold::adopt(owner_.anchor());
    if (!stopped()) owner_.on_alarm();
  }

  void reject(Error error) noexcept override {
    const Hold hold = Hold::adopt(owner_.anchor());
    if (!stopped()) owner_.on_rejected(std::move(error));
  }

  Owner& owner_;
  Scheduler& scheduler_;
  std::atomic<bool> stopped_{false};
};

}  // namespace tandem::flux::detail
