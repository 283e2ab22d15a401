#pragma once

#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/one_shot.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

template <class T, class How, class R>
class DelayOperation {
 public:
  DelayOperation(How timing, R& out)
      : out_(out), wait_(timing.duration), task_(*this, *timing.scheduler) {}

  void start() { task_.set(after(task_.now(), wait_)); }
  void request(Demand /*n*/) { shot_.request(out_); }

  void cancel() {
    shot_.cancel();
    task_.stop();
  }

  RefCount& ref_count() { return out_.ref_count(); }
  void on_due() { shot_.offer(out_, T{}); }
  void on_rejected(Error error) { out_.on_error(std::move(error)); }

 private:
  R& out_;
  Duration wait_;
  OneShot<T> shot_;
  ScheduledTask<DelayOperation> task_;
};

}  // namespace detail

/// One Unit, `wait` after the subscription, on the scheduler.
inline auto delay(Duration wait, Scheduler& scheduler) {
  return detail::AsyncSource<detail::DelayOperation, Unit, true, detail::Timing>{
      {}, {wait, &scheduler}};
}

}  // namespace tandem::flux
