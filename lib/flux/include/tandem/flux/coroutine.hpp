#pragma once

#include <atomic>
#include <coroutine>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/mono.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

/// Passes the cancel of a coroutine's Mono on to the one that it awaits.
class CancelForwarder {
 public:
  void follow(Subscription subscription) {
    std::unique_lock lock(mutex_);
    if (!cancelled_) return std::swap(awaited_, subscription);
    lock.unlock();
    subscription.cancel();
  }

  void cancel() {
    std::unique_lock lock(mutex_);
    cancelled_ = true;
    const Subscription awaited = std::move(awaited_);
    lock.unlock();
    awaited.cancel();
  }

 private:
  std::mutex mutex_;
  bool cancelled_ = false;
  Subscription awaited_;
};

template <class S>
class MonoAwaiter {
  using T = ItemOf<S>;

 public:
  explicit MonoAwaiter(S source) : source_(std::move(source)) {}

  bool await_ready() {
    if constexpr (requires { source_.ready(); }) {
      if (source_.ready()) value_.emplace(std::move(source_).value());
    }
    return value_.has_value();
  }

  template <class P>
  bool await_suspend(std::coroutine_handle<P> coroutine) {
    coroutine_ = coroutine;
    Context context;
    if constexpr (requires { coroutine.promise().cancel_forwarder; }) {
      arbiter_ = coroutine.promise().cancel_forwarder.get();
      context = coroutine.promise().context();
    }
    launch(std::move(source_), Listener(*this, std::move(context)));
    if (!arrived_.exchange(true)) return true;
    if (ended_) return false;  // resuming by return keeps the stack flat
    coroutine.destroy();
    return true;
  }

  std::optional<T> await_resume() {
    if (error_) std::rethrow_exception(error_);
    return std::move(value_);
  }

 private:
  /// Destroyed without a signal, it has been cancelled, and the coroutine with it.
  class Listener {
   public:
    Listener(MonoAwaiter& awaiter, Context context)
        : awaiter_(&awaiter), context_(std::move(context)) {}
    Listener(Listener&& other) noexcept
        : awaiter_(std::exchange(other.awaiter_, nullptr)), context_(std::move(other.context_)) {}
    ~Listener() {
      if (awaiter_ != nullptr && awaiter_->arrived_.exchange(true)) awaiter_->coroutine_.destroy();
    }

    const Context& context() const { return context_; }

    void on_subscribe(const Subscription& subscription) {
      if (awaiter_->arbiter_ != nullptr) awaiter_->arbiter_->follow(subscription);
      subscription.request(unbounded);
    }

    void on_next(T&& item) { awaiter_->value_.emplace(std::move(item)); }
    void on_complete() { on_error(nullptr); }

    void on_error(Error error) {
      MonoAwaiter& awaiter = *std::exchange(awaiter_, nullptr);
      awaiter.error_ = std::move(error);
      awaiter.ended_ = true;
      if (awaiter.arrived_.exchange(true)) awaiter.coroutine_.resume();
    }

   private:
    MonoAwaiter* awaiter_;
    Context context_;
  };

  S source_;
  std::coroutine_handle<> coroutine_;
  CancelForwarder* arbiter_ = nullptr;
  std::optional<T> value_;
  Error error_;
  bool ended_ = false;
  std::atomic<bool> arrived_{false};  // of the suspension and the end, the second carries on
};

/// `co_await mono` gives a std::optional, or throws the error. The coroutine goes on in the thread
/// that ended the Mono.
template <Publisher S>
auto operator co_await(S source) {
  static_assert(S::single, "flux: co_await needs a Mono; use next() or collect_list()");
  return MonoAwaiter<S>(std::move(source));
}

template <class T>
class MonoPromise {
  struct DestroyFrame {
    void operator()(MonoPromise* promise) const { promise->handle().destroy(); }
  };

  /// The frame goes before the result does, so that its locals are released first.
  struct Finish : std::suspend_always {
    static void await_suspend(std::coroutine_handle<MonoPromise> coroutine) noexcept {
      MonoSink<T> sink = std::move(coroutine.promise().sink_);
      std::optional<T> value = std::move(coroutine.promise().value_);
      Error error = std::move(coroutine.promise().error_);
      coroutine.destroy();
      if (error) return sink.error(std::move(error));
      value ? sink.success(std::move(*value)) : sink.complete();
    }
  };

 public:
  Mono<T> get_return_object() {
    return create_mono<T>(
        [frame = std::unique_ptr<MonoPromise, DestroyFrame>(this)](MonoSink<T> sink) mutable {
          sink.on_cancel([forwarder = frame->cancel_forwarder] { forwarder->cancel(); });
          frame->sink_ = std::move(sink);
          frame.release()->handle().resume();
        });
  }

  static std::suspend_always initial_suspend() noexcept { return {}; }
  static Finish final_suspend() noexcept { return {}; }
  void return_value(T value) { value_.emplace(std::move(value)); }
  void return_value(std::nullopt_t /*empty*/) {}
  void unhandled_exception() { error_ = std::current_exception(); }
  Context context() const { return sink_.context(); }

  const std::shared_ptr<CancelForwarder> cancel_forwarder = std::make_shared<CancelForwarder>();

 private:
  auto handle() { return std::coroutine_handle<MonoPromise>::from_promise(*this); }

  MonoSink<T> sink_;
  std::optional<T> value_;
  Error error_;
};

}  // namespace detail
}  // namespace tandem::flux

/// A coroutine may return Mono<T>, with `co_return` of a value or std::nullopt. It starts when it
/// is subscribed to, which it can be once. A cancel reaches the Mono that it awaits, and destroys
/// it.
template <class T, class... Args>
struct std::coroutine_traits<tandem::flux::Mono<T>, Args...> {
  using promise_type = tandem::flux::detail::MonoPromise<T>;
};
