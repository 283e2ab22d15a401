#pragma once

#include <memory>
#include <utility>

#include "tandem/flux/detail/channel.hpp"

namespace tandem::flux::detail {

/// The publisher of a channel that exists before its one subscriber. If it is destroyed without
/// having started, the channel is abandoned, so that its producer does not wait for ever.
template <class T>
class UnicastSource : public Source<T, false> {
 public:
  explicit UnicastSource(std::shared_ptr<Channel<T>> channel) : channel_(std::move(channel)) {}
  UnicastSource(UnicastSource&&) noexcept = default;
  UnicastSource& operator=(UnicastSource&&) = delete;
  ~UnicastSource() {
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
class UnicastSource<T>::Operation : public ChannelOperation<T, R> {
 public:
  Operation(UnicastSource&& unicast, R& out)
      : ChannelOperation<T, R>(unicast.channel_, out), unicast_(std::move(unicast)) {}

  void start() {
    unicast_.channel_.reset();
    ChannelOperation<T, R>::start();
  }

 private:
  UnicastSource unicast_;
};

}  // namespace tandem::flux::detail
