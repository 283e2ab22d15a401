#pragma once

#include <deque>
#include <map>
#include <vector>

#include "connection_thread.hpp"

namespace tandem::messaging::rabbitmq {

/// Consumes on one connection, with a channel for each subscription. The prefetch bounds both the
/// deliveries that wait for a subscriber and the acknowledgements that wait for this thread.
class Receiver final : public ConnectionThread, public std::enable_shared_from_this<Receiver> {
 public:
  explicit Receiver(BrokerAddress account) : ConnectionThread(std::move(account)) {}

  /// From any thread.
  std::shared_ptr<BinderSubscription> join(Queue queue, std::size_t prefetch,
                                           flux::FluxSink<Delivery> sink);

 private:
  class ChannelSubscription;

  struct Consumer {
    Queue queue;
    std::size_t prefetch;
    flux::FluxSink<Delivery> sink;
    std::weak_ptr<BinderSubscription> feed;
    amqp_channel_t channel = 0;  ///< 0 until it has joined, and again once it has left.
    std::uint64_t first_open_tag = 1;
    std::deque<bool> settled;  ///< From `first_open_tag` on.
    // The message whose frames are coming in.
    Message message;
    std::uint64_t tag = 0;
    bool redelivered = false;
    std::uint64_t body_size = 0;
  };

  struct Command {
    enum class Kind { join, acknowledge, put_back, leave };

    std::shared_ptr<Consumer> consumer;
    Kind kind;
    std::uint64_t tag = 0;
  };

  /// False once the thread is stopping.
  bool post(Command order);
  void take_orders();

  void on_work(Connection& connection) override;
  void on_frame(const amqp_frame_t& frame) override;
  void on_lost(const flux::Error& error) override;

  void open(Connection& connection, const std::shared_ptr<Consumer>& consumer);
  void settle(Connection& connection);
  static void deliver(Consumer& consumer);

  std::mutex queue_mutex_;
  std::vector<Command> queued_;

  // The thread's own.
  std::vector<Command> orders_;
  std::map<amqp_channel_t, std::shared_ptr<Consumer>> consumers_;
  amqp_channel_t last_opened_ = Connection::main_channel;
};

}  // namespace tandem::messaging::rabbitmq
