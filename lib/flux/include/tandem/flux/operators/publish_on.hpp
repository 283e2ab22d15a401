#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "tandem/flux/detail/queued_subscriber.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"

namespace tandem::flux {
namespace detail {

struct HandOver {
  Scheduler* scheduler;
  Demand prefetch;
};

template <class S, class How, class R>
class PublishOnOperation : public Actor<PublishOnOperation<S, How, R>, R> {
 public:
  PublishOnOperation(S&& source, How how, R& out)
      : Actor<PublishOnOperation, R>(&out),
        small_batch_(how.prefetch / 8),
        task_(*this, *how.scheduler),
        upstream_(std::move(source), *this, how.prefetch) {}

  void start() {
    this->drain();  // frees the drain lock; before the upstream starts there is nothing to send
    upstream_.start();
  }

  /// After the end there is only the queue to empty, which any thread can do.
  void dispatch() { this->stopped() ? this->drain() : task_.post(); }

  void cancel() {
    if (this->stopped()) return;
    Actor<PublishOnOperation, R>::cancel();
    if (task_.withdraw()) this->drain();
  }

  void on_due() { this->drain(); }

  void on_rejected(Error error) {
    this->finish(std::move(error));
    this->drain();
  }

  void step() {
    for (bool chasing = false; this->can_emit() && !upstream_.empty();) {
      const Demand batch = std::min(upstream_.known(), this->credit());
      const bool small = upstream_.known() < small_batch_;
      send(batch);
      if (std::exchange(chasing, small) && small && upstream_.known() == 0 && !upstream_.ended())
        fall_behind();
    }
    if (upstream_.drained()) this->finish(upstream_.take_error());
  }

  void cancel_upstream() { upstream_.cancel(); }
  void discard() { upstream_.clear(); }

 private:
  void send(Demand count) {
    for (; count > 0 && !this->stopped(); --count) {
      this->emit(upstream_.pop());
      upstream_.consumed();
    }
  }

  /// Right behind a busy producer, each look at the queue takes its cache lines away for an item or
  /// two. A moment's pause lets it write a whole batch in peace.
  static void fall_behind() {
    using Clock = std::chrono::steady_clock;
    const auto until = Clock::now() + std::chrono::microseconds(1);
    while (Clock::now() < until) {
    }
  }

  const Demand small_batch_;
  ScheduledTask<PublishOnOperation> task_;
  QueuedSubscriber<S, PublishOnOperation> upstream_;
};

}  // namespace detail

/// Sends every signal on from the scheduler, through a queue of `prefetch` items. An error waits
/// behind the queued items. One task carries as many items as have come.
inline auto publish_on(Scheduler& scheduler, Demand prefetch = default_prefetch) {
  detail::require_prefetch(prefetch);
  return detail::lift<detail::PublishOnOperation>(detail::HandOver{&scheduler, prefetch});
}

}  // namespace tandem::flux
