#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/drain_lock.hpp"
#include "tandem/flux/detail/scheduled_task.hpp"
#include "tandem/flux/detail/subscription_arbiter.hpp"

namespace tandem::flux::detail {

/// Subscribes to a copy of its source again and again, on a flat stack. A rule has
/// `Scheduler* scheduler`, null if it never waits, and `optional<Duration> again(const Error&, bool
/// empty)`: the wait before the next round, or nothing to pass the end on. It may throw.
template <class S, class Rule, class R>
class ResubscribeOperation {
 public:
  ResubscribeOperation(S&& source, Rule&& rule, R& out)
      : out_(out), source_(std::move(source)), rule_(std::move(rule)), arbiter_(*this) {
    if (rule_.scheduler != nullptr) task_.emplace(*this, *rule_.scheduler);
  }

  void start() {
    drain_lock_.run([this] {
      if (arbiter_.cancelled()) return;
      if (Error error = attempt([this] { arbiter_.run(source_); })) out_.on_error(std::move(error));
    });
  }

  void request(Demand n) { arbiter_.request(n); }

  void cancel() {
    arbiter_.cancel();
    if (task_) task_->stop();
  }

  RefCount& ref_count() { return out_.ref_count(); }
  void on_inner_next(ItemOf<S>&& item) { out_.on_next(std::move(item)); }

  void on_inner_end(Error error, bool empty) {
    // A Mono that fails after its item is not retried, which would give a second item.
    if (S::single && error && !empty) return out_.on_error(std::move(error));
    std::optional<Duration> wait;
    if (Error thrown = attempt([&] { wait = rule_.again(error, empty); })) error = thrown;
    if (!wait) return signal_end(out_, std::move(error));
    task_ ? task_->set(after(task_->now(), *wait)) : on_due();
  }

  void on_due() {
    if (drain_lock_.enter()) start();
  }

  void on_rejected(Error error) { out_.on_error(std::move(error)); }

 private:
  R& out_;
  const S source_;
  Rule rule_;
  DrainLock drain_lock_;
  std::optional<ScheduledTask<ResubscribeOperation>> task_;
  SubscriptionArbiter<S, ResubscribeOperation> arbiter_;
};

/// `Multiplies` says that the rule may repeat a source that has given an item.
template <bool Multiplies, class Rule>
auto resubscribe(Rule rule) {
  return Operator{[rule = std::move(rule)]<class S>(S source) mutable {
    if constexpr (std::is_copy_constructible_v<S>) {
      return Lifted<ResubscribeOperation, S, Rule, ItemOf<S>, (S::single && !Multiplies)>{
          {}, std::move(source), std::move(rule)};
    } else {
      static_assert(never_true<S>, "flux: a move-only publisher cannot run twice; use defer");
      return Invalid{};
    }
  }};
}

}  // namespace tandem::flux::detail
