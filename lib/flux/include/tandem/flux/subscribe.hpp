#pragma once

#include <concepts>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/subscription.hpp"

namespace tandem::flux {

/// Hears `on_subscribe` first, then no more items than it asked for, then at most one of `on_error`
/// and `on_complete`. The calls never overlap. An exception from the first two cancels the
/// subscription and comes back through `on_error`.
template <class S, class T>
concept Subscriber = requires(S& subscriber, Subscription subscription, T item, Error error) {
  subscriber.on_subscribe(std::move(subscription));
  subscriber.on_next(std::move(item));
  subscriber.on_error(std::move(error));
  subscriber.on_complete();
};

namespace detail {

template <class Handle>
auto& pointee(Handle& handle) {
  if constexpr (requires { *handle; }) {
    return *handle;
  } else {
    return handle;
  }
}

/// A subscriber that starts its pipeline with a context.
template <class S>
concept HasContext = requires(S& subscriber) {
  { subscriber.context() } -> std::same_as<const Context&>;
};

/// The one allocation of a subscription: the subscriber and the chain of operations.
template <class S, class Handle>
class Root final : public Control, RefCount {
 public:
  // One reference lasts until the end or cancel, and one until `launch` returns.
  Root(S&& source, Handle&& subscriber) : RefCount(2) {
    subscriber_.fill([&] { return std::move(subscriber); });
    operation_.fill([&] { return detail::connect(std::move(source), *this); });
  }

  Disposable launch() {
    Disposable disposable{Subscription(*this)};
    const Ref ref = Ref::adopt(*this);
    if (Error error = attempt([this] { subscriber().on_subscribe(Subscription(*this)); })) {
      abort(std::move(error));
    }
    if (!ended()) operation_->start();
    return disposable;
  }

  void request(Demand n) noexcept override {
    if (ended() || !try_retain()) return;
    const Ref ref = Ref::adopt(*this);
    if (n > 0) return operation_->request(n);
    if (ended_.exchange(true)) return;
    // An item may be on its way through another thread, so the error waits for `on_unused`.
    bad_request_ = true;
    operation_->cancel();
    release();
  }

  void cancel() noexcept override {
    if (ended_.exchange(true)) return;
    operation_->cancel();
    release();
  }

  RefCount& ref_count() { return *this; }

  void on_next(ItemOf<S>&& item) {
    if (ended_.load(std::memory_order_relaxed)) return;
    try {
      subscriber().on_next(std::move(item));
    } catch (...) {
      abort(std::current_exception());
    }
  }

  void on_error(Error error) {
    if (ended_.exchange(true)) return;
    attempt_or_report([&] { signal_end(subscriber(), std::move(error)); });
    release();
  }

  void on_complete() { on_error(nullptr); }

 private:
  auto& subscriber() { return pointee(*subscriber_); }

  void abort(Error error) {
    operation_->cancel();
    on_error(std::move(error));
  }

  const Context* context() noexcept override {
    if constexpr (HasContext<decltype(subscriber())>) {
      return &subscriber().context();
    } else {
      return nullptr;
    }
  }

  void on_unused() noexcept override {
    operation_.reset();
    if (bad_request_) {
      attempt_or_report([this] {
        subscriber().on_error(to_error(std::invalid_argument("request(n) needs n > 0 (rule 3.9)")));
      });
    }
    subscriber_.reset();
    drop_handle();
  }

  LateInit<Handle> subscriber_;
  LateInit<OperationOf<S, Root>> operation_;
  bool bad_request_ = false;
};

template <class S, class Handle>
Disposable launch(S source, Handle subscriber) {
  return (new Root<S, Handle>(std::move(source), std::move(subscriber)))->launch();
}

template <class Next, class Fail, class Complete>
struct Callbacks {
  Next on_next;
  Fail on_error;
  Complete on_complete;

  static void on_subscribe(const Subscription& subscription) { subscription.request(unbounded); }

  /// A synchronous source needs no subscription.
  template <class S>
  Disposable run(S&& source) {
    Error error = attempt([&] { for_each_item(std::forward<S>(source), on_next); });
    attempt_or_report([&] { signal_end(*this, std::move(error)); });
    return {};
  }
};

struct ReportUnhandled {
  void operator()(const Error& error) const { report_unhandled(error); }
};

}  // namespace detail

/// Starts the pipeline for a Subscriber, and gives a Disposable. The subscriber is a value or a
/// smart pointer, which is kept until the end, or a plain pointer to one that lives that long.
template <class Handle>
auto subscribe_with(Handle subscriber) {
  return Operator{[subscriber = std::move(subscriber)]<class S>(S source) mutable {
    if constexpr (Subscriber<decltype(detail::pointee(std::declval<Handle&>())), ItemOf<S>>) {
      return detail::launch(std::move(source), std::move(subscriber));
    } else {
      static_assert(detail::never_true<S>,
                    "flux: a subscriber needs on_subscribe(Subscription), on_next(item), "
                    "on_error(Error) and on_complete()");
      return Disposable();
    }
  }};
}

/// Starts the pipeline with unbounded demand, and gives a Disposable. Without `on_error`, an error
/// is printed on standard error. A synchronous chain, erased or not, runs to its end here and
/// allocates nothing.
template <class Next = detail::Ignore, class Fail = detail::ReportUnhandled,
          class Complete = detail::Ignore>
auto subscribe(Next on_next = {}, Fail on_error = {}, Complete on_complete = {}) {
  auto run = [fail = std::move(on_error), complete = std::move(on_complete)]<class S>(
                 S source, Next next) mutable {
    detail::Callbacks<Next, Fail, Complete> callbacks{std::move(next), std::move(fail),
                                                      std::move(complete)};
    if constexpr (S::synchronous) {
      return callbacks.run(std::move(source));
    } else {
      if constexpr (detail::MayDrain<S>) {
        if (source.drainable()) return callbacks.run(detail::OnePass<S>{{}, std::move(source)});
      }
      return detail::launch(std::move(source), std::move(callbacks));
    }
  };
  return detail::item_operator(std::move(on_next), std::move(run));
}

}  // namespace tandem::flux
