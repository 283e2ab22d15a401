#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/alarm.hpp"
#include "tandem/flux/detail/gate.hpp"
#include "tandem/flux/detail/serializer.hpp"

namespace tandem::flux {

/// Where `subscribe_on` lets requests reach its source.
enum class Requests { scheduled, direct };

namespace detail {

struct Placement {
  Scheduler* scheduler;
  Requests requests;
};

template <class S, class Where, class R>
class SubscribeOnOperation {
 public:
  SubscribeOnOperation(S&& source, Where where, R& out)
      : out_(out),
        requests_(where.requests),
        task_(*this, *where.scheduler),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() { task_.post(); }

  void request(Demand n) {
    if (requests_ == Requests::direct || gate_.held_here()) return upstream_.request(n);
    if (add_demand(pending_, n) == 0 && gate_.enter()) task_.post();
  }

  void cancel() {
    if (!serializer_.ended()) task_.stop();
    upstream_.cancel();
  }

  Anchor& anchor() { return out_.anchor(); }

  void on_next(ItemOf<S>&& item) {
    // A rejection needs the gate, so inside the gate there is nothing to serialise with.
    gate_.held_here() ? out_.on_next(std::move(item)) : serializer_.next(out_, std::move(item));
  }

  void on_error(Error error) { serializer_.end(out_, std::move(error)); }
  void on_complete() { serializer_.end(out_, nullptr); }

  void on_alarm() {
    gate_.run([this] {
      if (const Demand n = pending_.exchange(0)) upstream_.request(n);
      if (!std::exchange(started_, true)) upstream_.start();
    });
  }

  void on_rejected(Error error) {
    upstream_.cancel();
    on_error(std::move(error));
  }

 private:
  R& out_;
  Requests requests_;
  Gate gate_;
  std::atomic<Demand> pending_{0};
  bool started_ = false;
  Serializer serializer_;
  Alarm<SubscribeOnOperation> task_;
  OperationOf<S, SubscribeOnOperation> upstream_;
};

}  // namespace detail

/// Starts the source, and makes every request of it, on the scheduler: the place for a source that
/// blocks. A cancel takes a waiting task out of the scheduler's queue. A `create` whose function
/// does not return would keep scheduled requests from it, and needs Requests::direct.
inline auto subscribe_on(Scheduler& scheduler, Requests requests = Requests::scheduled) {
  return detail::lift<detail::SubscribeOnOperation>(detail::Placement{&scheduler, requests});
}

}  // namespace tandem::flux
