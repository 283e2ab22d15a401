#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/channel.hpp"
#include "tandem/flux/detail/subscriber_list.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
class ShareMember;

/// One subscription to the shared source, which stays within a prefetch of its slowest member.
template <class T>
class Multicast {
 public:
  explicit Multicast(Context context) : context_(std::move(context)) {}

  const Context& context() const { return context_; }

  void on_subscribe(const Subscription& subscription) {
    upstream_ = subscription;
    subscribed_.store(true);
    members.closed() ? subscription.cancel() : replenish();
  }

  void on_next(T&& item) {
    const auto list = members.snapshot();
    for (const auto& member : *list) member->push(T(std::as_const(item)));
    // Counted only now, so that an item on its way is never missing from both counts.
    if (received_.fetch_add(1) + 1 == requested_.load()) replenish();
  }

  void on_error(const Error& error) { members.close(error); }
  void on_complete() { members.close(nullptr); }

  void leave(const ShareMember<T>& member) {
    if (!members.leave(member, true)) return replenish();
    if (subscribed_.load()) upstream_.cancel();
  }

  void replenish() {
    if (!subscribed_.load()) return;
    const Demand received = received_.load();
    const auto list = members.snapshot();
    Demand backlog = 0;
    for (const auto& member : *list) backlog = std::max(backlog, member->backlog());
    const Demand allowed = received - backlog + default_prefetch;
    Demand requested = requested_.load();
    do {
      if (allowed - requested < default_prefetch - low_water) return;
    } while (!requested_.compare_exchange_weak(requested, allowed));
    upstream_.request(allowed - requested);
  }

  static constexpr Demand low_water = default_prefetch / 4;

  SubscriberList<ShareMember<T>> members;

 private:
  Context context_;
  Subscription upstream_;
  std::atomic<bool> subscribed_{false};
  std::atomic<Demand> received_{0};
  std::atomic<Demand> requested_{0};
};

template <class T>
class ShareMember final : public Channel<T> {
 public:
  /// After it is on the multicast's list.
  void attach(const std::shared_ptr<Multicast<T>>& multicast) {
    multicast_ = multicast;
    attached_.store(true);
    this->stopped() ? on_stopped() : multicast->replenish();
  }

 private:
  std::shared_ptr<Multicast<T>> multicast() const {
    return attached_.load() ? multicast_.lock() : nullptr;
  }

  void on_stopped() override {
    if (const auto from = multicast()) from->leave(*this);
  }

  void on_taken() override { was_buffered_ = true; }

  void on_delivered() override {
    if (!std::exchange(was_buffered_, false) || this->backlog() > Multicast<T>::low_water) return;
    if (const auto from = multicast()) from->replenish();
  }

  std::weak_ptr<Multicast<T>> multicast_;
  std::atomic<bool> attached_{false};
  bool was_buffered_ = false;
};

template <class T>
class ShareHub {
 public:
  explicit ShareHub(Flux<T> source) : source_(std::move(source)) {}

  void join(const std::shared_ptr<ShareMember<T>>& member, const Context& context) {
    std::unique_lock lock(mutex_);
    auto multicast = current_.lock();
    const bool first = !multicast || !multicast->members.join(member);
    const auto ended =
        first ? std::exchange(multicast, std::make_shared<Multicast<T>>(context)) : nullptr;
    if (first) {
      multicast->members.join(member);
      current_ = multicast;
    }
    lock.unlock();
    member->attach(multicast);
    if (first) launch(source_, multicast);
  }

 private:
  const Flux<T> source_;
  std::mutex mutex_;
  std::weak_ptr<Multicast<T>> current_;
};

template <class T, bool Single>
struct Shared : Source<T, Single> {
  std::shared_ptr<ShareHub<T>> hub;

  template <class R>
  struct Operation : ChannelOperation<T, R, ShareMember<T>> {
    using Base = ChannelOperation<T, R, ShareMember<T>>;

    Operation(std::shared_ptr<ShareHub<T>> from, R& out)
        : Base(std::make_shared<ShareMember<T>>(), out), hub(std::move(from)) {}

    void start() {
      Base::start();
      if (Error error = attempt([this] { hub->join(this->channel_, context_of(this->out_)); }))
        this->channel_->close(error);
    }

    std::shared_ptr<ShareHub<T>> hub;
  };

  template <class R>
  auto connect(R& out) && {
    return Operation<R>(std::move(hub), out);
  }
};

}  // namespace detail

/// One subscription to the source for all subscribers, at the pace of the slowest. The first starts
/// it, a later one misses what has passed, and the last to cancel cancels it. After that, or after
/// its end, the next subscriber starts it again. Each gets a copy of each item.
inline auto share() {
  return Operator{[]<class S>(S source) {
    using T = ItemOf<S>;
    if constexpr (detail::is_copyable<T>()) {
      return detail::Shared<T, S::single>{{},
                                          std::make_shared<detail::ShareHub<T>>(std::move(source))};
    } else {
      static_assert(detail::never_true<S>, "flux: share copies items; map them to std::shared_ptr");
      return detail::Invalid{};
    }
  }};
}

}  // namespace tandem::flux
