#pragma once

#include <atomic>
#include <stdexcept>
#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/callback.hpp"
#include "tandem/flux/detail/connect.hpp"
#include "tandem/flux/detail/one_shot.hpp"
#include "tandem/flux/detail/ref_count.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
class Promise {
 public:
  virtual void succeed(T&& value) noexcept = 0;
  virtual void end(Error error) noexcept = 0;

  /// Once both the sink and the function that was given it are gone, no result can come.
  void abandon() noexcept {
    if (abandoned_.exchange(true) && !hook.cancelled()) {
      end(to_error(std::logic_error("a MonoSink was destroyed without a result")));
    }
  }

  CancelHook hook;

 protected:
  ~Promise() = default;

 private:
  std::atomic<bool> abandoned_{false};
};

}  // namespace detail

/// The producer's end of `create_mono`. Move it to wherever the result will come from, on any
/// thread. The first result empties it, and later calls do nothing; until then it keeps the
/// pipeline's memory. Destroying it without a result signals std::logic_error.
template <class T>
class MonoSink {
 public:
  MonoSink() = default;
  MonoSink(detail::Promise<T>& promise, detail::RefCount& ref_count)
      : promise_(&promise), ref_(ref_count) {}
  MonoSink(MonoSink&& other) noexcept
      : promise_(std::exchange(other.promise_, nullptr)), ref_(std::move(other.ref_)) {}
  MonoSink& operator=(MonoSink other) noexcept {
    std::swap(promise_, other.promise_);
    std::swap(ref_, other.ref_);
    return *this;
  }
  ~MonoSink() {
    if (promise_ != nullptr) promise_->abandon();
  }

  void success(T value) {
    settle([&](detail::Promise<T>& promise) { promise.succeed(std::move(value)); });
  }

  /// Completes without a value.
  void complete() {
    settle([](detail::Promise<T>& promise) { promise.end(nullptr); });
  }

  /// Takes an exception or an Error.
  template <class E>
  void error(E exception) {
    settle(
        [&](detail::Promise<T>& promise) { promise.end(detail::to_error(std::move(exception))); });
  }

  /// `f()` runs on the cancelling thread if a cancel comes before the result, or here if one has.
  /// It can be set once, and up to four pointers of captures need no allocation.
  template <class F>
  void on_cancel(F f) {
    if (promise_ != nullptr) promise_->hook.set(std::move(f));
  }

  bool cancelled() const { return promise_ != nullptr && promise_->hook.cancelled(); }

  /// Whether it has yet to be given a result.
  /// The subscription's context, until there is a result.
  Context context() const { return ref_ ? detail::context_in(*ref_) : Context(); }

  explicit operator bool() const { return promise_ != nullptr; }

 private:
  /// The subscriber may destroy this sink, so nothing touches it after the signal.
  template <class F>
  void settle(F&& signal) {
    const detail::Ref ref = std::move(ref_);
    if (auto* promise = std::exchange(promise_, nullptr)) signal(*promise);
  }

  detail::Promise<T>* promise_ = nullptr;
  detail::Ref ref_;
};

namespace detail {

template <class T, class F, class R>
class CreateMonoOperation final : Promise<T> {
 public:
  CreateMonoOperation(F&& produce, R& out) : out_(out), produce_(std::move(produce)) {}

  void start() {
    if (this->hook.cancelled()) return;
    Error error = attempt([this] { produce_(MonoSink<T>(*this, out_.ref_count())); });
    error ? end(std::move(error)) : this->abandon();
  }

  void request(Demand /*n*/) { shot_.request(out_); }

  void cancel() {
    shot_.cancel();
    this->hook.cancel();
  }

 private:
  void succeed(T&& value) noexcept override {
    if (this->hook.finish()) shot_.offer(out_, std::move(value));
  }

  void end(Error error) noexcept override {
    if (this->hook.finish()) error ? out_.on_error(std::move(error)) : out_.on_complete();
  }

  R& out_;
  F produce_;
  OneShot<T> shot_;
};

}  // namespace detail

/// Bridges a one-shot callback API: `produce(MonoSink<T>)` runs for each subscription. It allocates
/// nothing of its own.
template <class T = Unit, class F>
auto create_mono(F produce) {
  return detail::AsyncSource<detail::CreateMonoOperation, T, true, F>{{}, std::move(produce)};
}

}  // namespace tandem::flux
