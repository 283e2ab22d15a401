#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/ref_count.hpp"
#include "tandem/flux/scheduler.hpp"

namespace tandem::flux::detail {

/// An operation's task, which keeps the operation alive while it is posted. It calls
/// `Owner::on_due()` or `Owner::on_rejected(Error)`. It is posted once at a time.
template <class Owner>
class ScheduledTask final : Task {
 public:
  ScheduledTask(Owner& owner, Scheduler& scheduler) : owner_(owner), scheduler_(scheduler) {}

  TimePoint now() const { return scheduler_.now(); }

  void post() {
    owner_.ref_count().retain();
    scheduler_.post(*this);
  }

  /// Does not go off after `stop`, unless the two race.
  void set(TimePoint due) {
    if (stopped_.load()) return;
    owner_.ref_count().retain();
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
    owner_.ref_count().release();
    return true;
  }

 private:
  void run() noexcept override {
    const Ref ref = Ref::adopt(owner_.ref_count());
    if (!stopped()) owner_.on_due();
  }

  void reject(Error error) noexcept override {
    const Ref ref = Ref::adopt(owner_.ref_count());
    if (!stopped()) owner_.on_rejected(std::move(error));
  }

  Owner& owner_;
  Scheduler& scheduler_;
  std::atomic<bool> stopped_{false};
};

}  // namespace tandem::flux::detail
