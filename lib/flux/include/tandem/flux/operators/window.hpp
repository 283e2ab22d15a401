#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/group_feed.hpp"
#include "tandem/flux/detail/unicast_source.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

/// Uses the feed until it is full or cancelled.
template <class T>
class WindowChannel final : public Channel<T> {
 public:
  explicit WindowChannel(std::shared_ptr<GroupFeed> feed) : feed_(std::move(feed)) {
    feed_->users.fetch_add(1);
  }

  void end(const Error& error) {
    this->close(error);
    on_stopped();
  }

 private:
  void on_stopped() override {
    if (!left_.exchange(true)) feed_->leave();
  }

  std::shared_ptr<GroupFeed> feed_;
  std::atomic<bool> left_{false};
};

/// Asks the source for all the items of each window that is asked for.
template <class T>
class WindowListChannel final : public GroupListChannel<Flux<T>> {
 public:
  explicit WindowListChannel(Demand window_size) : size(window_size) {}

  void attach(const Subscription& subscription) {
    this->feed->upstream = subscription;
    this->leave_feed();
    attached_.store(true);
    this->signal();
  }

  const Demand size;

 private:
  void on_idle() override {
    const Demand wanted = times(this->requested_.load(), size);
    if (!attached_.load() || wanted == asked_) return;
    this->feed->upstream.request(remaining(wanted, std::exchange(asked_, wanted)));
  }

  std::atomic<bool> attached_{false};
  Demand asked_ = 0;
};

template <class T>
class WindowCutter {
 public:
  WindowCutter(std::shared_ptr<WindowListChannel<T>> list, Context context)
      : list_(std::move(list)), context_(std::move(context)) {}

  const Context& context() const { return context_; }
  void on_subscribe(const Subscription& subscription) { list_->attach(subscription); }

  void on_next(T&& item) {
    if (!window_) {
      window_ = std::make_shared<WindowChannel<T>>(list_->feed);
      room_ = list_->size;
      list_->push(Flux<T>(UnicastSource<T>(window_)));
    }
    window_->push(std::move(item));
    if (--room_ == 0) std::exchange(window_, nullptr)->end(nullptr);
  }

  void on_error(const Error& error) {
    if (window_) window_->end(error);
    list_->close(error);
  }

  void on_complete() { on_error(nullptr); }

 private:
  std::shared_ptr<WindowListChannel<T>> list_;
  Context context_;
  std::shared_ptr<WindowChannel<T>> window_;
  Demand room_ = 0;
};

template <class S, class Size, class R>
class WindowOperation : public ChannelOperation<Flux<ItemOf<S>>, R, WindowListChannel<ItemOf<S>>> {
  using T = ItemOf<S>;
  using Base = ChannelOperation<Flux<T>, R, WindowListChannel<T>>;

 public:
  WindowOperation(S&& source, Size size, R& out)
      : Base(std::make_shared<WindowListChannel<T>>(size), out), source_(std::move(source)) {}

  void start() {
    Base::start();
    Error error = attempt([this] {
      launch(std::move(source_), WindowCutter<T>(this->channel_, context_of(this->out_)));
    });
    if (error) this->channel_->close(std::move(error));
  }

 private:
  S source_;
};

}  // namespace detail

/// A Flux of each `size` items, which starts with its first item and keeps what has not been asked
/// for. Each can be subscribed to once. After a cancel, the source runs until the open window ends.
///
///     --1--2--3--4--5--|   window(3)   --(1--2--3|)--(4--5--|)|
inline auto window(Demand size) {
  detail::require(size > 0, "window: the size must be positive");
  return Operator{[size]<class S>(S source) {
    return detail::Lifted<detail::WindowOperation, S, Demand, Flux<ItemOf<S>>, false>{
        {}, std::move(source), size};
  }};
}

}  // namespace tandem::flux
