#pragma once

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
    while (!inlet_.empty() && this->can_emit()) {
      this->emit(inlet_.pop());
      inlet_.consumed();
    }
    if (inlet_.drained()) this->finish(inlet_.take_error());
  }

  void cancel_upstream() { inlet_.cancel(); }
  void discard() { inlet_.clear(); }

 private:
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
