#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "tandem/messaging/binder.hpp"

namespace tandem::messaging {
namespace {

struct QueuedMessage {
  std::uint64_t sequence;
  std::shared_ptr<const Message> message;
  bool redelivered = false;
};

struct QueueConsumer {
  flux::FluxSink<Delivery> sink;
  std::size_t prefetch;
  std::weak_ptr<BinderSubscription> feed;
  std::map<std::uint64_t, QueuedMessage> unacknowledged;
};

/// One partition of one group. Thread-safe, and no subscriber is called under its lock.
class MemoryQueue {
 public:
  MemoryQueue(bool one_at_a_time, bool transient)
      : one_at_a_time_(one_at_a_time), transient_(transient) {}

  std::size_t weight() const { return weight_; }
  bool abandoned() const { return abandoned_; }

  /// To be followed by `hand_out`.
  void push(std::shared_ptr<const Message> message) {
    const std::lock_guard lock(mutex_);
    weight_ += weight_of(*message);
    ready_.push_back({++sequence_, std::move(message)});
  }

  /// To be followed by `hand_out`.
  void add(std::shared_ptr<QueueConsumer> consumer) {
    const std::lock_guard lock(mutex_);
    consumers_.push_back(std::move(consumer));
  }

  void settle(QueueConsumer& consumer, std::uint64_t sequence, bool done) {
    std::unique_lock lock(mutex_);
    QueuedMessage queued = std::move(consumer.unacknowledged.extract(sequence).mapped());
    if (done) weight_ -= weight_of(*queued.message);
    if (!done) put_back(std::move(queued));
    hand_out(lock);
  }

  void remove(const std::shared_ptr<QueueConsumer>& consumer) {
    std::unique_lock lock(mutex_);
    std::erase(consumers_, consumer);
    for (auto& [sequence, queued] : consumer->unacknowledged) put_back(std::move(queued));
    abandoned_ = transient_ && consumers_.empty();
    hand_out(lock);
  }

  void hand_out() {
    std::unique_lock lock(mutex_);
    hand_out(lock);
  }

  void close() {
    std::unique_lock lock(mutex_);
    const auto consumers = std::exchange(consumers_, {});
    lock.unlock();
    for (const auto& consumer : consumers)
      consumer->sink.error(BrokerError("the binder is closed"));
  }

 private:
  void put_back(QueuedMessage queued) {
    queued.redelivered = true;
    const auto place =
        std::ranges::lower_bound(ready_, queued.sequence, {}, &QueuedMessage::sequence);
    ready_.insert(place, std::move(queued));
  }

  std::shared_ptr<QueueConsumer> next_with_room() {
    for (std::size_t tried = 0; tried < consumers_.size(); ++tried) {
      const auto& consumer = consumers_[one_at_a_time_ ? 0 : turn_++ % consumers_.size()];
      if (consumer->unacknowledged.size() < consumer->prefetch && !consumer->sink.cancelled())
        return consumer;
    }
    return nullptr;
  }

  /// One thread hands out at a time, which keeps the order and the stack flat.
  void hand_out(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(handing_out_, true)) return;
    while (const auto consumer = ready_.empty() ? nullptr : next_with_room()) {
      const QueuedMessage queued = std::move(ready_.front());
      ready_.pop_front();
      consumer->unacknowledged.emplace(queued.sequence, queued);
      lock.unlock();
      if (auto feed = consumer->feed.lock()) {
        consumer->sink.next(
            {*queued.message, queued.redelivered, std::move(feed), queued.sequence});
      }
      lock.lock();
    }
    handing_out_ = false;
  }

  const bool one_at_a_time_;
  const bool transient_;
  std::mutex mutex_;
  std::deque<QueuedMessage> ready_;
  std::vector<std::shared_ptr<QueueConsumer>> consumers_;
  std::uint64_t sequence_ = 0;
  std::size_t turn_ = 0;
  bool handing_out_ = false;
  std::atomic<std::size_t> weight_{0};
  std::atomic<bool> abandoned_{false};
};

class MemorySubscription final : public BinderSubscription {
 public:
  MemorySubscription(std::shared_ptr<MemoryQueue> queue, std::shared_ptr<QueueConsumer> consumer)
      : queue_(std::move(queue)), consumer_(std::move(consumer)) {}
  ~MemorySubscription() override { queue_->remove(consumer_); }

  void settle(std::uint64_t tag, bool done) override { queue_->settle(*consumer_, tag, done); }

 private:
  std::shared_ptr<MemoryQueue> queue_;
  std::shared_ptr<QueueConsumer> consumer_;
};

class InProcessBinder final : public Binder {
 public:
  using Binder::Binder;
  ~InProcessBinder() override { close(); }

  void close() override {
    std::unique_lock lock(mutex_);
    closed_ = true;
    const auto topics = std::exchange(topics_, {});
    lock.unlock();
    for (const auto& [name, groups] : topics) {
      for (const auto& [group, queue] : groups) queue->close();
    }
  }

 private:
  using Groups = std::map<std::string, std::shared_ptr<MemoryQueue>>;

  void create(const Group& group) override {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < partitions(group.destination); ++i) queue_of(group, i);
  }

  void publish(std::string destination, std::size_t partition, Message message,
               flux::MonoSink<Unit> confirmation) override {
    std::vector<std::shared_ptr<MemoryQueue>> queues;
    if (const auto error = flux::detail::attempt([&] {
          const std::lock_guard lock(mutex_);
          queues = queues_with_room(std::move(destination), partition);
          const auto shared = std::make_shared<const Message>(std::move(message));
          for (const auto& queue : queues) queue->push(shared);
        })) {
      return confirmation.error(error);
    }
    for (const auto& queue : queues) queue->hand_out();
    confirmation.success({});
  }

  std::shared_ptr<BinderSubscription> join(Member member) override {
    const auto consumer =
        std::make_shared<QueueConsumer>(QueueConsumer{std::move(member.sink), member.prefetch});
    std::unique_lock lock(mutex_);
    const auto queue = queue_of(member.group, member.partition);
    auto feed = std::make_shared<MemorySubscription>(queue, consumer);
    consumer->feed = feed;
    queue->add(consumer);
    lock.unlock();
    queue->hand_out();
    return feed;
  }

  // The rest needs the lock.

  Groups& groups_of(std::string destination, std::size_t partition) {
    if (closed_) throw BrokerError("the binder is closed");
    Groups& groups = topics_[{std::move(destination), partition}];
    std::erase_if(groups, [](const auto& entry) { return entry.second->abandoned(); });
    return groups;
  }

  std::shared_ptr<MemoryQueue> queue_of(const Group& group, std::size_t partition) {
    auto& queue = groups_of(group.destination, partition)[group.name];
    if (!queue) {
      queue = std::make_shared<MemoryQueue>(partitions(group.destination) > 1, group.transient);
    }
    return queue;
  }

  std::vector<std::shared_ptr<MemoryQueue>> queues_with_room(std::string destination,
                                                             std::size_t partition) {
    std::vector<std::shared_ptr<MemoryQueue>> queues;
    for (const auto& [group, queue] : groups_of(std::move(destination), partition)) {
      if (queue->weight() >= options().capacity) {
        throw flux::OverflowError("the queue of the group " + group + " is full");
      }
      queues.push_back(queue);
    }
    return queues;
  }

  std::mutex mutex_;
  std::map<std::pair<std::string, std::size_t>, Groups> topics_;  ///< By destination and partition.
  bool closed_ = false;
};

}  // namespace

std::unique_ptr<Binder> make_in_process_binder(BinderOptions options) {
  return std::make_unique<InProcessBinder>(std::move(options));
}

}  // namespace tandem::messaging
