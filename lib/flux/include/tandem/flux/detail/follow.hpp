#pragma once

#include <atomic>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux::detail {

/// Runs one publisher and then, if its plan says so, a second, which inherits the unmet demand.
/// A plan has:
///   using Next                              the second publisher
///   bool follows(const Error&, bool empty)  whether the first's end leads to it
///   Next next(Error)                        makes it; may throw
///   void absorb(Item&&)                     optional: takes the first's items, which otherwise
///   pass
template <class S, class Plan, class R>
class FollowOperation {
  static constexpr bool absorbs = requires(Plan& p, ItemOf<S> item) { p.absorb(std::move(item)); };

 public:
  FollowOperation(S&& source, Plan&& plan, R& out)
      : out_(out), plan_(std::move(plan)), first_(detail::connect(std::move(source), *this)) {}

  void start() {
    if constexpr (absorbs) first_.request(unbounded);
    first_.start();
  }

  void request(Demand n) {
    Demand total = requested_.load();
    do {
      if (total == handed_over) return second_->request(n);
    } while (!requested_.compare_exchange_weak(total, plus(total, n)));
    if constexpr (!absorbs) first_.request(n);
  }

  void cancel() {
    cancelled_.store(true);
    requested_.load() == handed_over ? second_->cancel() : first_.cancel();
  }

  RefCount& ref_count() { return out_.ref_count(); }

  void on_next(ItemOf<S>&& item) {
    ++received_;
    if constexpr (absorbs) {
      plan_.absorb(std::move(item));
    } else {
      out_.on_next(std::move(item));
    }
  }

  void on_complete() { on_error(nullptr); }

  void on_error(Error error) {
    // A Mono that fails after its item gets no fallback, which would be a second item.
    const bool spent = S::single && error && received_ != 0;
    if (spent || !plan_.follows(error, received_ == 0)) return signal_end(out_, std::move(error));
    if (cancelled_.load()) return;
    Error failure =
        attempt([&] { second_.fill([&] { return detail::connect(plan_.next(error), out_); }); });
    failure ? out_.on_error(std::move(failure)) : hand_over();
  }

 private:
  static constexpr Demand handed_over = -1;

  void hand_over() {
    const Demand unmet = remaining(requested_.exchange(handed_over), absorbs ? 0 : received_);
    if (cancelled_.load()) return second_->cancel();
    if (unmet > 0) second_->request(unmet);
    second_->start();
  }

  R& out_;
  Plan plan_;
  std::atomic<Demand> requested_{0};
  std::atomic<bool> cancelled_{false};
  Demand received_ = 0;
  OperationOf<S, FollowOperation> first_;
  LateInit<OperationOf<typename Plan::Next, R>> second_;
};

template <bool Single, class S, class Plan>
auto followed(S source, Plan plan) {
  using Next = typename Plan::Next;
  return Lifted<FollowOperation, S, Plan, ItemOf<Next>, Single>{
      {}, std::move(source), std::move(plan)};
}

/// `followed`, for a second publisher that stands in for the first.
template <class S, class Plan>
auto with_fallback(S source, Plan plan) {
  using Next = typename Plan::Next;
  if constexpr (PublisherOf<Next, ItemOf<S>>) {
    return followed<(S::single && Next::single)>(std::move(source), std::move(plan));
  } else {
    static_assert(never_true<S>, "flux: the fallback must be a publisher of the same item type");
    return Invalid{};
  }
}

/// The base of plans whose second publisher is given in advance.
template <class S>
struct FixedPlan {
  using Next = S;
  S source;

  S next(const Error& /*cause*/) { return std::move(source); }
};

}  // namespace tandem::flux::detail
