#pragma once

#include <utility>

#include "tandem/flux/detail/scheduled_task.hpp"
#include "tandem/flux/detail/serializer.hpp"
#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/sources/defer.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class How, class R>
class TakeForOperation {
 public:
  TakeForOperation(S&& source, How timing, R& out)
      : out_(out),
        timing_(timing),
        task_(*this, *timing.scheduler),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    task_.set(timing_.from_now());
    if (!serializer_.ended()) upstream_.start();
  }

  void request(Demand n) { upstream_.request(n); }

  void cancel() {
    task_.stop();
    upstream_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }
  void on_next(ItemOf<S>&& item) { serializer_.next(out_, std::move(item)); }
  void on_complete() { on_error(nullptr); }
  void on_due() { on_error(nullptr); }
  void on_rejected(Error error) { on_error(std::move(error)); }

  void on_error(Error error) {
    cancel();
    serializer_.end(out_, std::move(error));
  }

 private:
  R& out_;
  How timing_;
  Serializer serializer_;
  ScheduledTask<TakeForOperation> task_;
  OperationOf<S, TakeForOperation> upstream_;
};

}  // namespace detail

/// The items that come within `time` of the subscription; then it cancels and completes.
///
///     --1--2--3--4--|   take(7)   --1--2-|
inline auto take(Duration time, Scheduler& scheduler) {
  return detail::lift<detail::TakeForOperation>(detail::Timing{time, &scheduler});
}

/// Drops the items that come within `time` of the subscription, by the scheduler's clock.
inline auto skip(Duration time, Scheduler& scheduler) {
  return Operator{[timing = detail::Timing{time, &scheduler}](auto source) {
    return defer([timing, source = std::move(source)]() mutable {
      return std::move(source) | filter([clock = timing.scheduler, until = timing.from_now(),
                                         open = false](const auto& /*item*/) mutable {
               return open = open || clock->now() >= until;
             });
    });
  }};
}

}  // namespace tandem::flux
