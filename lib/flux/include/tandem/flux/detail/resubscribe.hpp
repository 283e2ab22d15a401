#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/alarm.hpp"
#include "tandem/flux/detail/gate.hpp"
#include "tandem/flux/detail/relay.hpp"

namespace tandem::flux::detail {

/// Subscribes to a copy of its source again and again, on a flat stack. A rule has
/// `Scheduler* scheduler`, null if it never waits, and `optional<Duration> again(const Error&, bool
/// empty)`: the wait before the next round, or nothing to pass the end on. It may throw.
template <class S, class Rule, class R>
class ResubscribeOperation {
 public:
  ResubscribeOperation(S&& source, Rule&& rule, R& out)
      : out_(out), source_(std::move(source)), rule_(std::move(rule)), relay_(*this) {
    if (rule_.scheduler != nullptr) alarm_.emplace(*this, *rule_.scheduler);
  }

  void start() {
    gate_.run([this] {
      if (relay_.cancelled()) return;
      if (Error error = attempt([this] { relay_.run(source_); })) out_.on_error(std::move(error));
    });
  }

  void request(Demand n) { relay_.request(n); }

  void cancel() {
    relay_.cancel();
    if (alarm_) alarm_->stop();
  }

  Anchor& anchor() { return out_.anchor(); }
  void on_inner_next(ItemOf<S>&& item) { out_.on_next(std::move(item)); }

  void on_inner_end(Error error, bool empty) {
    // A Mono that fails after its item is not retried, which would give a second item.
    if (S::single && error && !empty) return out_.on_error(std::move(error));
    std::optional<Duration> wait;
    if (Error thrown = attempt([&] { wait = rule_.again(error, empty); })) error = thrown;
    if (!wait) return signal_end(out_, std::move(error));
    alarm_ ? alarm_->set(after(alarm_->now(), *wait)) : on_alarm();
  }

  void on_alarm() {
    if (gate_.enter()) start();
  }

  void on_rejected(Error error) { out_.on_error(std::move(error)); }

 private:
  R& out_;
  const S source_;
  Rule rule_;
  Gate gate_;
  std::optional<Alarm<ResubscribeOperation>> alarm_;
  Relay<S, ResubscribeOperation> relay_;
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
