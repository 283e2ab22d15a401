#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tandem/flux/detail/callback.hpp"
#include "tandem/flux/detail/channel.hpp"
#include "tandem/flux/detail/connect.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
class Emitter final : public Channel<T> {
 public:
  template <class F>
  void set_on_request(F f) {
    if (listener_claimed_.exchange(true)) throw std::logic_error("on_request is set twice");
    on_request_.set(std::move(f));
    listening_.store(true);
    this->signal();
  }

  void end(Error error) {
    if (hook.finish()) this->close(std::move(error));
  }

  CancelHook hook;

 private:
  void on_stopped() override { hook.cancel(); }

  void on_idle() override {
    const Demand total = this->requested_.load();
    if (!listening_.load() || total == announced_ || this->closed() || this->stopped()) return;
    const Demand fresh = remaining(total, std::exchange(announced_, total));
    if (Error error = attempt([&] { on_request_(fresh); })) end(std::move(error));
  }

  void on_discarded() override {
    if (listening_.load()) on_request_.reset();
  }

  Callback<Demand> on_request_;
  std::atomic<bool> listener_claimed_{false};
  std::atomic<bool> listening_{false};
  Demand announced_ = 0;
};

}  // namespace detail

/// The producer's end of `create`. It may be copied, kept for any time and used from any threads.
/// Items beyond the demand are buffered without limit: mind `requested()`, or put one of the
/// on_backpressure operators behind it. After the end or a cancel, calls do nothing.
template <class T>
class FluxSink {
 public:
  explicit FluxSink(std::shared_ptr<detail::Emitter<T>> emitter) : emitter_(std::move(emitter)) {}

  void next(T item) const { pinned()->push(std::move(item)); }
  void complete() const { pinned()->end(nullptr); }

  /// Takes an exception or an Error, which waits behind the buffered items.
  template <class E>
  void error(E exception) const {
    pinned()->end(detail::to_error(std::move(exception)));
  }

  /// How many more items would be taken without buffering.
  Demand requested() const { return std::max<Demand>(emitter_->unmet(), 0); }
  bool cancelled() const { return emitter_->hook.cancelled(); }

  /// `f(Demand n)` hears of all demand, earlier demand too. Its calls never overlap or nest. It can
  /// be set once, and is destroyed at the end, so it may hold a copy of this sink.
  template <class F>
  void on_request(F f) const {
    pinned()->set_on_request(std::move(f));
  }

  /// `f()` runs on the cancelling thread if a cancel comes before the end, or here if one has. It
  /// can be set once.
  template <class F>
  void on_cancel(F f) const {
    pinned()->hook.set(std::move(f));
  }

 private:
  /// A copy, since the subscriber may destroy this sink during the call.
  std::shared_ptr<detail::Emitter<T>> pinned() const { return emitter_; }

  std::shared_ptr<detail::Emitter<T>> emitter_;
};

namespace detail {

template <class T, class F, class R>
class CreateOperation : public ChannelOperation<T, R, Emitter<T>> {
  using Base = ChannelOperation<T, R, Emitter<T>>;

 public:
  CreateOperation(F&& produce, R& out)
      : Base(std::make_shared<Emitter<T>>(), out), produce_(std::move(produce)) {}

  void start() {
    Base::start();
    if (this->channel_->stopped()) return;
    Error error = attempt([this] { produce_(FluxSink<T>(this->channel_)); });
    if (error) this->channel_->end(std::move(error));
  }

 private:
  F produce_;
};

}  // namespace detail

/// Bridges a callback API: `produce(FluxSink<T>)` runs for each subscription.
template <class T, class F>
auto create(F produce) {
  return detail::AsyncSource<detail::CreateOperation, T, false, F>{{}, std::move(produce)};
}

}  // namespace tandem::flux
