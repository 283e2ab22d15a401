#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/drain_lock.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"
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
    if (requests_ == Requests::direct || drain_lock_.held_here()) return upstream_.request(n);
    if (add_demand(pending_, n) == 0 && drain_lock_.enter()) task_.post();
  }

  void cancel() {
    if (!serializer_.ended()) task_.stop();
    upstream_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }

  void on_next(ItemOf<S>&& item) {
    // A rejection needs the drain lock, so its holder has nothing to serialise with.
    drain_lock_.held_here() ? out_.on_next(std::move(item))
                            : serializer_.next(out_, std::move(item));
  }

  void on_error(Error error) { serializer_.end(out_, std::move(error)); }
  void on_complete() { serializer_.end(out_, nullptr); }

  void on_due() {
    drain_lock_.run([this] {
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
  DrainLock drain_lock_;
  std::atomic<Demand> pending_{0};
  bool started_ = false;
  Serializer serializer_;
  ScheduledTask<SubscribeOnOperation> task_;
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
