#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "tandem/flux/detail/follow.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

struct TimeLimit : Timing {
  Error error;  // null for a new TimeoutError
};

/// An item moves the deadline but not the timer, which sets itself again if it finds itself early.
template <class S, class Limit, class R>
class TimeoutOperation {
 public:
  TimeoutOperation(S&& source, Limit&& limit, R& out)
      : out_(out),
        limit_(std::move(limit)),
        task_(*this, *limit_.scheduler),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    const TimePoint due = limit_.from_now();
    deadline_.store(due, std::memory_order_relaxed);
    task_.set(due);
    if (deadline_.load() != over) upstream_.start();
  }

  void request(Demand n) { upstream_.request(n); }

  void cancel() {
    task_.stop();
    upstream_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }

  void on_next(ItemOf<S>&& item) {
    TimePoint deadline = deadline_.load();
    if (deadline == over || !deadline_.compare_exchange_strong(deadline, emitting)) return;
    out_.on_next(std::move(item));
    if constexpr (!S::single) deadline_.store(limit_.from_now());
  }

  void on_complete() { on_error(nullptr); }

  void on_error(Error error) {
    if (deadline_.exchange(over) == over) return;
    task_.stop();
    signal_end(out_, std::move(error));
  }

  void on_due() {
    const TimePoint now = task_.now();
    TimePoint deadline = deadline_.load();
    if (deadline != emitting && deadline > now) return task_.set(deadline);
    if (expire(deadline)) return fail(limit_.error ? limit_.error : timeout_error());
    if (deadline != over) task_.set(after(now, std::max(limit_.duration, Duration(1))));
  }

  /// Without its timer it cannot keep its promise, so it fails unless an item is just passing.
  void on_rejected(Error error) {
    TimePoint deadline = deadline_.load();
    if (expire(deadline)) fail(std::move(error));
  }

 private:
  static constexpr TimePoint over = TimePoint::min();
  static constexpr TimePoint emitting = over + Duration(1);

  static Error timeout_error() { return to_error(TimeoutError("timeout: no item came in time")); }

  bool expire(TimePoint& deadline) {
    return deadline != over && deadline != emitting &&
           deadline_.compare_exchange_strong(deadline, over);
  }

  void fail(Error error) {
    upstream_.cancel();
    out_.on_error(std::move(error));
  }

  R& out_;
  Limit limit_;
  std::atomic<TimePoint> deadline_{TimePoint::max()};
  ScheduledTask<TimeoutOperation> task_;
  OperationOf<S, TimeoutOperation> upstream_;
};

/// Passes only from a timeout to its own fallback, so a TimeoutError from upstream is not taken for
/// it.
inline const Error& fallback_due() {
  static const Error marker = to_error(TimeoutError("timeout"));
  return marker;
}

template <class S>
struct TimeoutPlan : FixedPlan<S> {
  static bool follows(const Error& error, bool /*empty*/) { return error == fallback_due(); }
};

}  // namespace detail

/// Cancels and fails with TimeoutError when the first item, or the next, takes longer than `limit`.
///
///     --1--2--------3   timeout(5)   --1--2-----X
inline auto timeout(Duration limit, Scheduler& scheduler) {
  return detail::lift<detail::TimeoutOperation>(detail::TimeLimit{{limit, &scheduler}, nullptr});
}

/// The same, but it goes on with `fallback`.
template <Publisher Fallback>
auto timeout(Duration limit, Scheduler& scheduler, Fallback fallback) {
  const detail::Timing timing{limit, &scheduler};
  return Operator{[timing, fallback = std::move(fallback)](auto source) mutable {
    return detail::with_fallback(
        std::move(source) | detail::lift<detail::TimeoutOperation>(
                                detail::TimeLimit{timing, detail::fallback_due()}),
        detail::TimeoutPlan<Fallback>{{std::move(fallback)}});
  }};
}

}  // namespace tandem::flux
