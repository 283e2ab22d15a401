#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include "tandem/flux/detail/alarm.hpp"
#include "tandem/flux/detail/inlet.hpp"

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
        inlet_(std::move(source), *this, how.prefetch) {}

  void start() {
    this->drain();  // opens the gate: with the inlet not yet started, there is nothing to send
    inlet_.start();
  }

  /// After the end there is only the queue to empty, which any thread can do.
  void dispatch() { this->stopped() ? this->drain() : task_.post(); }

  void cancel() {
    if (this->stopped()) return;
    Actor<PublishOnOperation, R>::cancel();
    if (task_.withdraw()) this->drain();
  }

  void on_alarm() { this->drain(); }

  void on_rejected(Error error) {
    this->finish(std::move(error));
    this->drain();
  }

  void step() {
    for (bool chasing = false; this->can_emit() && !inlet_.empty();) {
      const Demand batch = std::min(inlet_.known(), this->credit());
      const bool small = inlet_.known() < small_batch_;
      send(batch);
      if (std::exchange(chasing, small) && small && inlet_.known() == 0 && !inlet_.ended())
        fall_behind();
    }
    if (inlet_.drained()) this->finish(inlet_.take_error());
  }

  void cancel_upstream() { inlet_.cancel(); }
  void discard() { inlet_.clear(); }

 private:
  void send(Demand count) {
    for (; count > 0 && !this->stopped(); --count) {
      this->emit(inlet_.pop());
      inlet_.consumed();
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
  Alarm<PublishOnOperation> task_;
  Inlet<S, PublishOnOperation> inlet_;
};

}  // namespace detail

/// Sends every signal on from the scheduler, through a queue of `prefetch` items. An error waits
/// behind the queued items. One task carries as many items as have come.
inline auto publish_on(Scheduler& scheduler, Demand prefetch = default_prefetch) {
  detail::require_prefetch(prefetch);
  return detail::lift<detail::PublishOnOperation>(detail::HandOver{&scheduler, prefetch});
}

}  // namespace tandem::flux
