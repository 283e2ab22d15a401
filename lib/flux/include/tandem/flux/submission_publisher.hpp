#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "tandem/flux/detail/channel.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/detail/subscriber_list.hpp"
#include "tandem/flux/scheduler.hpp"

namespace tandem::flux {
namespace detail {

/// One subscriber's bounded buffer, which is emptied on the scheduler.
template <class T>
class BufferedSubscription final : public Channel<T>,
                                   Task,
                                   public std::enable_shared_from_this<BufferedSubscription<T>> {
 public:
  BufferedSubscription(Scheduler& scheduler, Demand capacity,
                       std::weak_ptr<SubscriberList<BufferedSubscription>> subscribers)
      : scheduler_(scheduler), room_(capacity), subscribers_(std::move(subscribers)) {}

  /// False if the buffer is full and `wait` is false, or if it has been closed.
  bool put(T&& item, bool wait) {
    std::unique_lock lock(mutex_);
    const auto can_go_on = [this] { return room_ > 0 || this->stopped() || this->closed(); };
    if (!can_go_on()) {
      if (!wait) return false;
      require_blocking_allowed("submit() would stall this event-loop thread; use offer()");
      changed_.wait(lock, can_go_on);
    }
    --room_;
    lock.unlock();
    if (!this->enqueue(std::move(item))) return !this->closed();
    this->signal();
    return true;
  }

  void close(Error error) {
    Channel<T>::close(std::move(error));
    make_room(0);
  }

 private:
  void make_room(Demand places) {
    const std::lock_guard lock(mutex_);
    room_ += places;
    changed_.notify_all();
  }

  void on_taken() override { make_room(1); }

  void on_stopped() override {
    make_room(0);
    if (const auto subscribers = subscribers_.lock()) subscribers->leave(*this, false);
  }

  void dispatch() override {
    if (this->stopped()) return this->drain();
    posted_ = this->shared_from_this();
    scheduler_.post(*this);
  }

  void run() noexcept override {
    const auto self = std::move(posted_);
    this->drain();
  }

  void reject(Error error) noexcept override {
    const auto self = std::move(posted_);
    this->finish(std::move(error));
    this->drain();
  }

  Scheduler& scheduler_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Demand room_;
  std::weak_ptr<SubscriberList<BufferedSubscription>> subscribers_;
  std::shared_ptr<BufferedSubscription> posted_;
};

template <class T>
struct Submissions : Source<T, false> {
  std::shared_ptr<SubscriberList<BufferedSubscription<T>>> subscribers;
  Scheduler* scheduler;
  Demand capacity;

  template <class R>
  struct Operation : ChannelOperation<T, R, BufferedSubscription<T>> {
    using Base = ChannelOperation<T, R, BufferedSubscription<T>>;

    Operation(Submissions& from, R& out)
        : Base(std::make_shared<BufferedSubscription<T>>(*from.scheduler, from.capacity,
                                                         from.subscribers),
               out),
          subscribers(std::move(from.subscribers)) {}

    void start() {
      Base::start();
      BufferedSubscription<T>& subscription = *this->channel_;
      if (!subscribers->join(this->channel_, is_copyable<T>())) {
        subscription.close(subscribers->closed() ? subscribers->error()
                                                 : to_error(std::logic_error(only_one)));
      } else if (subscription.stopped()) {
        subscribers->leave(subscription, false);
      }
    }

    static constexpr const char* only_one = "move-only items can go to one subscriber at a time";
    std::shared_ptr<SubscriberList<BufferedSubscription<T>>> subscribers;
  };

  template <class R>
  auto connect(R& out) && {
    return Operation<R>(*this, out);
  }
};

}  // namespace detail

/// Lets ordinary code feed subscribers. Each has a buffer of `capacity` items, and hears from the
/// scheduler. A subscriber gets the items submitted after it came. Thread-safe.
template <class T>
class SubmissionPublisher {
 public:
  explicit SubmissionPublisher(Scheduler& scheduler, Demand capacity = default_prefetch)
      : source_{{},
                std::make_shared<detail::SubscriberList<detail::BufferedSubscription<T>>>(),
                &scheduler,
                capacity} {
    detail::require(capacity > 0, "SubmissionPublisher: the capacity must be positive");
  }
  SubmissionPublisher(const SubmissionPublisher&) = delete;
  SubmissionPublisher& operator=(const SubmissionPublisher&) = delete;
  ~SubmissionPublisher() { close(); }

  /// The publisher to subscribe to. It may outlive this object.
  auto flux() const { return source_; }

  /// Waits while a subscriber's buffer is full; on an event-loop thread that is a BlockingError.
  /// Throws std::logic_error once closed.
  void submit(T item) {
    if (!send(std::move(item), true)) throw std::logic_error("submit() after close()");
  }

  /// Never waits. False if it is closed, or if a subscriber with a full buffer missed the item.
  [[nodiscard]] bool offer(T item) { return send(std::move(item), false); }

  /// Each subscriber completes after the items in its buffer.
  void close() { source_.subscribers->close(nullptr); }

  /// Each subscriber gets this exception or Error after the items in its buffer.
  template <class E>
  void fail(E exception) {
    source_.subscribers->close(detail::to_error(std::move(exception)));
  }

  std::size_t subscribers() const { return source_.subscribers->snapshot()->size(); }

  /// The items in the fullest buffer.
  Demand lag() const {
    const auto subscriptions = source_.subscribers->snapshot();
    Demand most = 0;
    for (const auto& subscription : *subscriptions) most = std::max(most, subscription->backlog());
    return most;
  }

 private:
  bool send(T&& item, bool wait) {
    const auto subscriptions = source_.subscribers->snapshot();
    if (subscriptions->empty()) return !source_.subscribers->closed();
    bool taken = true;
    if constexpr (detail::is_copyable<T>()) {
      for (std::size_t i = 0; i + 1 < subscriptions->size(); ++i) {
        taken = (*subscriptions)[i]->put(T(std::as_const(item)), wait) && taken;
      }
    }
    return subscriptions->back()->put(std::move(item), wait) && taken;
  }

  detail::Submissions<T> source_;
};

}  // namespace tandem::flux
