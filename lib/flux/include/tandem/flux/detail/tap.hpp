#pragma once

#include <memory>
#include <utility>

#include "tandem/flux/detail/channel.hpp"

namespace tandem::flux::detail {

/// The publisher of a channel that exists before its one subscriber. If it is destroyed without
/// having started, the channel is abandoned, so that its producer does not wait for ever.
template <class T>
class Tap : public Source<T, false> {
 public:
  explicit Tap(std::shared_ptr<Channel<T>> channel) : channel_(std::move(channel)) {}
  Tap(Tap&&) noexcept = default;
  Tap& operator=(Tap&&) = delete;
  ~Tap() {
    if (channel_) channel_->abandon();
  }

  template <class R>
  auto connect(R& out) && {
    return Operation<R>(std::move(*this), out);
  }

 private:
  template <class R>
  class Operation;

  std::shared_ptr<Channel<T>> channel_;
};

template <class T>
template <class R>
class Tap<T>::Operation : public ChannelOperation<T, R> {
 public:
  Operation(Tap&& tap, R& out) : ChannelOperation<T, R>(tap.channel_, out), tap_(std::move(tap)) {}

  void start() {
    tap_.channel_.reset();
    ChannelOperation<T, R>::start();
  }

 private:
  Tap tap_;
};

}  // namespace tandem::flux::detail
