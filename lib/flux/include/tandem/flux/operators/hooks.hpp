#pragma once

#include <atomic>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/stage.hpp"

namespace tandem::flux {

/// How a subscription ended.
enum class Ending { completed, failed, cancelled };

namespace detail {

template <class T, class F>
struct PeekStage : Stage<T> {
  static constexpr bool borrows = true;
  F observe;

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    observe(std::as_const(item));
    emit(std::forward<U>(item));
    return true;
  }
};

enum class Event { subscribe, request, cancel, error, complete, terminate, finally };

template <Event When, class F>
struct Hook {
  static constexpr Event event = When;
  F observe;
};

template <class S, class H, class R>
class HookOperation {
 public:
  HookOperation(S&& source, H&& hook, R& out)
      : out_(out), hook_(std::move(hook)), upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    if (Error error = fire<Event::subscribe>()) {
      upstream_.cancel();
      return on_error(std::move(error));
    }
    upstream_.start();
  }

  void request(Demand n) {
    if (!ended_.load()) report(fire<Event::request>(n));
    upstream_.request(n);
  }

  void cancel() {
    if (ended_.exchange(true)) return;
    report(fire<Event::cancel>());
    upstream_.cancel();
    report(fire<Event::finally>(Ending::cancelled));
  }

  bool pulls() const { return detail::pulls(upstream_); }
  RefCount& ref_count() { return out_.ref_count(); }
  void on_next(ItemOf<S>&& item) { out_.on_next(std::move(item)); }
  void on_complete() { on_error(nullptr); }

  void on_error(Error error) {
    if (ended_.exchange(true)) return;
    const Ending ending = error ? Ending::failed : Ending::completed;
    Error thrown = error ? fire<Event::error>(std::as_const(error)) : fire<Event::complete>();
    if (!thrown) thrown = fire<Event::terminate>();
    signal_end(out_, thrown ? std::move(thrown) : std::move(error));
    report(fire<Event::finally>(ending));
  }

 private:
  /// Returns what the hook threw. A hook may leave out its argument.
  template <Event Now, class... Args>
  Error fire([[maybe_unused]] const Args&... args) {
    if constexpr (Now != H::event) {
      return nullptr;
    } else if constexpr (std::is_invocable_v<decltype(hook_.observe)&, const Args&...>) {
      return attempt([&] { hook_.observe(args...); });
    } else {
      return attempt(hook_.observe);
    }
  }

  static void report(const Error& error) {
    if (error) report_unhandled(error);
  }

  R& out_;
  H hook_;
  std::atomic<bool> ended_{false};
  OperationOf<S, HookOperation> upstream_;
};

template <Event When, class F>
auto hook(F observe) {
  return lift<HookOperation>(Hook<When, F>{std::move(observe)});
}

}  // namespace detail

// An exception from a hook becomes the error signal. One from do_on_request, do_on_cancel or
// do_finally, which run outside the sequence of signals, is printed on standard error.

/// `observe(const Item&)` sees each item. Fuses.
template <class F>
auto do_on_next(F observe) {
  return detail::function_stage_operator<detail::PeekStage>(std::move(observe));
}

/// `observe()` runs before the source starts.
template <class F>
auto do_on_subscribe(F observe) {
  return detail::hook<detail::Event::subscribe>(std::move(observe));
}

/// `observe(Demand)` sees each request, on the thread that makes it.
template <class F>
auto do_on_request(F observe) {
  return detail::hook<detail::Event::request>(std::move(observe));
}

/// `observe()` runs on a cancel that comes before the end.
template <class F>
auto do_on_cancel(F observe) {
  return detail::hook<detail::Event::cancel>(std::move(observe));
}

/// `observe(const Error&)` runs before the error is passed on.
template <class F>
auto do_on_error(F observe) {
  return detail::hook<detail::Event::error>(std::move(observe));
}

/// `observe()` runs before completion is passed on.
template <class F>
auto do_on_complete(F observe) {
  return detail::hook<detail::Event::complete>(std::move(observe));
}

/// `observe()` runs before an error or completion is passed on.
template <class F>
auto do_on_terminate(F observe) {
  return detail::hook<detail::Event::terminate>(std::move(observe));
}

/// `observe(Ending)` or `observe()` runs once, after an error, completion or cancel has been passed
/// on. What follows downstream, such as the next source of `concat`, has started by then.
template <class F>
auto do_finally(F observe) {
  return detail::hook<detail::Event::finally>(std::move(observe));
}

}  // namespace tandem::flux
