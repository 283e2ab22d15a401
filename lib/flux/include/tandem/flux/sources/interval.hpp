#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "tandem/flux/detail/scheduled_task.hpp"
#include "tandem/flux/publisher.hpp"

namespace tandem::flux {
namespace detail {

template <class R>
class IntervalOperation {
 public:
  IntervalOperation(Duration first, Timing timing, R& out)
      : out_(out), first_(first), period_(timing.duration), task_(*this, *timing.scheduler) {}

  void start() { task_.set(due_ = after(task_.now(), first_)); }
  void request(Demand n) { add_demand(requested_, n); }
  void cancel() { task_.stop(); }
  RefCount& ref_count() { return out_.ref_count(); }
  void on_rejected(Error error) { out_.on_error(std::move(error)); }

  void on_due() {
    if (ticks_ == requested_.load()) {
      return out_.on_error(to_error(OverflowError("interval: a tick came without demand")));
    }
    out_.on_next(ticks_++);
    task_.set(due_ = after(due_, period_));
  }

 private:
  R& out_;
  Duration first_;
  Duration period_;
  TimePoint due_;
  std::atomic<Demand> requested_{0};
  std::int64_t ticks_ = 0;
  ScheduledTask<IntervalOperation> task_;
};

struct Interval : Source<std::int64_t, false> {
  Duration first;
  Timing timing;

  template <class R>
  auto connect(R& out) && {
    return IntervalOperation<R>(first, timing, out);
  }
};

}  // namespace detail

/// 0 after `first`, then 1, 2, ... at a fixed rate. A tick without demand is an OverflowError.
inline auto interval(Duration first, Duration period, Scheduler& scheduler) {
  detail::require(period > Duration::zero(), "interval: the period must be positive");
  return detail::Interval{{}, first, {period, &scheduler}};
}

inline auto interval(Duration period, Scheduler& scheduler) {
  return interval(period, period, scheduler);
}

}  // namespace tandem::flux
