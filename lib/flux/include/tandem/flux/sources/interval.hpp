#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

struct Ticking {
  Duration first;
  Timing timing;
};

template <class T, class How, class R>
class IntervalOperation {
 public:
  IntervalOperation(How how, R& out) : out_(out), how_(how), task_(*this, *how.timing.scheduler) {}

  void start() { task_.set(due_ = after(task_.now(), how_.first)); }
  void request(Demand n) { add_demand(requested_, n); }
  void cancel() { task_.stop(); }
  RefCount& ref_count() { return out_.ref_count(); }
  void on_rejected(Error error) { out_.on_error(std::move(error)); }

  void on_due() {
    if (ticks_ == requested_.load()) {
      return out_.on_error(to_error(OverflowError("interval: a tick came without demand")));
    }
    out_.on_next(ticks_++);
    task_.set(due_ = after(due_, how_.timing.duration));
  }

 private:
  R& out_;
  How how_;
  TimePoint due_;
  std::atomic<Demand> requested_{0};
  T ticks_ = 0;
  ScheduledTask<IntervalOperation> task_;
};

}  // namespace detail

/// 0 after `first`, then 1, 2, ... at a fixed rate. A tick without demand is an OverflowError.
inline auto interval(Duration first, Duration period, Scheduler& scheduler) {
  detail::require(period > Duration::zero(), "interval: the period must be positive");
  return detail::AsyncSource<detail::IntervalOperation, std::int64_t, false, detail::Ticking>{
      {}, {first, {period, &scheduler}}};
}

inline auto interval(Duration period, Scheduler& scheduler) {
  return interval(period, period, scheduler);
}

}  // namespace tandem::flux
