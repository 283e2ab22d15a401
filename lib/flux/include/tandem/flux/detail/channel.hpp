#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/detail/actor.hpp"
#include "tandem/flux/detail/erased.hpp"
#include "tandem/flux/detail/fifo.hpp"

namespace tandem::flux::detail {

/// A buffer from producers on any threads to one receiver, which may come later. It is the heart of
/// every source that is pushed to. Derived classes hear what the receiver does.
template <class T>
class Channel : public Actor<Channel<T>, Receiver<T>> {
  using Base = Actor<Channel<T>, Receiver<T>>;

 public:
  Channel() : Base(nullptr) {}
  virtual ~Channel() = default;

  /// Keeps the receiver's pipeline alive until the end. Whoever calls into the channel must own it,
  /// or hold a reference to that pipeline.
  void start(Receiver<T>& out) {
    this->out_ = &out;
    ref_ = Ref(out.ref_count());
    this->drain();
  }

  /// In place of `start`, when no receiver will come.
  void abandon() {
    abandoned_.store(true);
    this->cancel();
    this->drain();
  }

  bool abandoned() const { return abandoned_.load(); }

  /// Items after `close` or a cancel are dropped.
  void push(T&& item) {
    const bool sent = this->directly([&] {
      if (backlog() != 0 || closed() || !this->can_emit()) return false;
      accepted_.fetch_add(1, std::memory_order_relaxed);
      deliver(std::move(item));
      return true;
    });
    if (!sent && enqueue(std::move(item))) this->signal();
  }

  /// `push` without the signal, for callers that hold a lock.
  bool enqueue(T&& item) {
    const std::lock_guard lock(mutex_);
    if (closed() || this->stopped()) return false;
    queue_.push(std::move(item));
    accepted_.fetch_add(1, std::memory_order_relaxed);
    backlog_.fetch_add(1);
    return true;
  }

  /// The end, with an error or without, waits behind the buffered items.
  void close(Error error = nullptr) {
    {
      const std::lock_guard lock(mutex_);
      if (closed()) return;
      error_ = std::move(error);
      closed_.store(true);
    }
    this->signal();
  }

  /// Buffered items.
  Demand backlog() const { return backlog_.load(); }

  /// Demand that no item has been pushed for; negative if items have been pushed beyond it.
  Demand unmet() const { return remaining(this->requested_.load(), accepted_.load()); }

  /// Takes back the oldest buffered item.
  void evict() {
    if (pop()) accepted_.fetch_sub(1);
  }

  void step() {
    while (backlog() != 0 && this->can_emit()) {
      std::optional<T> item = pop();
      if (!item) break;
      on_taken();
      deliver(std::move(*item));
    }
    if (closed() && backlog() == 0) return this->finish(std::exchange(error_, nullptr));
    on_idle();
  }

  virtual void dispatch() { this->drain(); }
  void cancel_upstream() { on_stopped(); }

  void discard() {
    Fifo<T> dropped;
    {
      const std::lock_guard lock(mutex_);
      queue_.swap(dropped);
      backlog_.store(0);
    }
    on_discarded();
    ref_ = {};
  }

 protected:
  bool closed() const { return closed_.load(); }

  virtual void on_stopped() {}    // cancelled or ended; any thread, once
  virtual void on_taken() {}      // an item has left the buffer; under the drain lock
  virtual void on_delivered() {}  // the receiver has had an item; under the drain lock
  virtual void on_idle() {}       // all that could be sent has been; under the drain lock
  virtual void on_discarded() {}  // after the end; under the drain lock

 private:
  std::optional<T> pop() {
    const std::lock_guard lock(mutex_);
    if (queue_.empty()) return std::nullopt;
    backlog_.fetch_sub(1);
    return queue_.pop();
  }

  void deliver(T&& item) {
    this->emit(std::move(item));
    on_delivered();
  }

  std::mutex mutex_;
  Fifo<T> queue_;
  std::atomic<Demand> backlog_{0};
  std::atomic<Demand> accepted_{0};
  std::atomic<bool> closed_{false};
  std::atomic<bool> abandoned_{false};
  Error error_;
  Ref ref_;
};

/// The receiver's end of a shared channel.
template <class T, class R, class C = Channel<T>>
class ChannelOperation {
 public:
  ChannelOperation(std::shared_ptr<C> channel, R& out) : out_(out), channel_(std::move(channel)) {}

  void start() { channel_->start(out_); }
  void request(Demand n) { channel_->request(n); }
  void cancel() { channel_->cancel(); }

 protected:
  ReceiverFor<T, R> out_;
  std::shared_ptr<C> channel_;
};

}  // namespace tandem::flux::detail
