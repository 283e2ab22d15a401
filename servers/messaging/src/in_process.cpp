#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "tandem/messaging/binder.hpp"

namespace tandem::messaging {
namespace {

struct Stored {
  std::uint64_t sequence;
  std::shared_ptr<const Message> message;
  bool redelivered = false;
};

struct Taker {
  flux::FluxSink<Delivery> sink;
  std::size_t prefetch;
  std::weak_ptr<Feed> feed;
  std::map<std::uint64_t, Stored> lent;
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
  void add(std::shared_ptr<Taker> taker) {
    const std::lock_guard lock(mutex_);
    takers_.push_back(std::move(taker));
  }

  void settle(Taker& taker, std::uint64_t sequence, bool done) {
    std::unique_lock lock(mutex_);
    Stored stored = std::move(taker.lent.extract(sequence).mapped());
    if (done) weight_ -= weight_of(*stored.message);
    if (!done) put_back(std::move(stored));
    hand_out(lock);
  }

  void remove(const std::shared_ptr<Taker>& taker) {
    std::unique_lock lock(mutex_);
    std::erase(takers_, taker);
    for (auto& [sequence, stored] : taker->lent) put_back(std::move(stored));
    abandoned_ = transient_ && takers_.empty();
    hand_out(lock);
  }

  void hand_out() {
    std::unique_lock lock(mutex_);
    hand_out(lock);
  }

  void close() {
    std::unique_lock lock(mutex_);
    const auto takers = std::exchange(takers_, {});
    lock.unlock();
    for (const auto& taker : takers) taker->sink.error(BrokerError("the binder is closed"));
  }

 private:
  void put_back(Stored stored) {
    stored.redelivered = true;
    const auto place = std::ranges::lower_bound(ready_, stored.sequence, {}, &Stored::sequence);
    ready_.insert(place, std::move(stored));
  }

  std::shared_ptr<Taker> next_with_room() {
    for (std::size_t tried = 0; tried < takers_.size(); ++tried) {
      const auto& taker = takers_[one_at_a_time_ ? 0 : turn_++ % takers_.size()];
      if (taker->lent.size() < taker->prefetch && !taker->sink.cancelled()) return taker;
    }
    return nullptr;
  }

  /// One thread hands out at a time, which keeps the order and the stack flat.
  void hand_out(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(handing_out_, true)) return;
    while (const auto taker = ready_.empty() ? nullptr : next_with_room()) {
      const Stored stored = std::move(ready_.front());
      ready_.pop_front();
      taker->lent.emplace(stored.sequence, stored);
      lock.unlock();
      if (auto feed = taker->feed.lock()) {
        taker->sink.next({*stored.message, stored.redelivered, std::move(feed), stored.sequence});
      }
      lock.lock();
    }
    handing_out_ = false;
  }

  const bool one_at_a_time_;
  const bool transient_;
  std::mutex mutex_;
  std::deque<Stored> ready_;
  std::vector<std::shared_ptr<Taker>> takers_;
  std::uint64_t sequence_ = 0;
  std::size_t turn_ = 0;
  bool handing_out_ = false;
  std::atomic<std::size_t> weight_{0};
  std::atomic<bool> abandoned_{false};
};

class MemoryFeed final : public Feed {
 public:
  MemoryFeed(std::shared_ptr<MemoryQueue> queue, std::shared_ptr<Taker> taker)
      : queue_(std::move(queue)), taker_(std::move(taker)) {}
  ~MemoryFeed() override { queue_->remove(taker_); }

  void settle(std::uint64_t tag, bool done) override { queue_->settle(*taker_, tag, done); }

 private:
  std::shared_ptr<MemoryQueue> queue_;
  std::shared_ptr<Taker> taker_;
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

  std::shared_ptr<Feed> join(Member member) override {
    const auto taker = std::make_shared<Taker>(Taker{std::move(member.sink), member.prefetch});
    std::unique_lock lock(mutex_);
    const auto queue = queue_of(member.group, member.partition);
    auto feed = std::make_shared<MemoryFeed>(queue, taker);
    taker->feed = feed;
    queue->add(taker);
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
