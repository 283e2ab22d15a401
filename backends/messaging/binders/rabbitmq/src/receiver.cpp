#include "receiver.hpp"

#include <algorithm>
#include <tuple>

namespace tandem::messaging::rabbitmq {

class Receiver::ChannelSubscription final : public BinderSubscription {
 public:
  ChannelSubscription(std::shared_ptr<Receiver> receiver, std::shared_ptr<Consumer> consumer)
      : receiver_(std::move(receiver)), consumer_(std::move(consumer)) {}
  ~ChannelSubscription() override { receiver_->post({consumer_, Command::Kind::leave}); }

  void settle(std::uint64_t tag, bool done) override {
    receiver_->post({consumer_, done ? Command::Kind::acknowledge : Command::Kind::put_back, tag});
  }

 private:
  std::shared_ptr<Receiver> receiver_;
  std::shared_ptr<Consumer> consumer_;
};

std::shared_ptr<BinderSubscription> Receiver::join(Queue queue, std::size_t prefetch,
                                                   flux::FluxSink<Delivery> sink) {
  const auto consumer =
      std::make_shared<Consumer>(Consumer{std::move(queue), prefetch, std::move(sink)});
  auto feed = std::make_shared<ChannelSubscription>(shared_from_this(), consumer);
  consumer->feed = feed;
  if (!post({consumer, Command::Kind::join})) throw BrokerError("the binder is closed");
  return feed;
}

bool Receiver::post(Command order) {
  {
    const std::lock_guard lock(queue_mutex_);
    if (stopping()) return false;
    queued_.push_back(std::move(order));
  }
  wake();
  return true;
}

void Receiver::take_orders() {
  const std::lock_guard lock(queue_mutex_);
  std::ranges::move(queued_, std::back_inserter(orders_));
  queued_.clear();
}

void Receiver::on_work(Connection& connection) {
  take_orders();
  settle(connection);
  for (const Command& order : orders_) {
    if (order.kind == Command::Kind::join) open(connection, order.consumer);
    if (order.kind != Command::Kind::leave || order.consumer->channel == 0) continue;
    connection.close_channel(order.consumer->channel);
    consumers_.erase(std::exchange(order.consumer->channel, 0));
  }
  orders_.clear();
}

void Receiver::open(Connection& connection, const std::shared_ptr<Consumer>& consumer) {
  const amqp_channel_t last = connection.last_channel();
  if (consumers_.size() + 1 >= last) throw BrokerError("too many subscriptions for one connection");
  // Numbers go round, so that the late frames of a closed channel meet no new one.
  do {
    last_opened_ = last_opened_ >= last ? Connection::main_channel + 1 : last_opened_ + 1;
  } while (consumers_.contains(last_opened_));
  connection.declare(consumer->queue);
  connection.consume(last_opened_, consumer->queue.name, consumer->prefetch);
  consumer->channel = last_opened_;
  consumers_[last_opened_] = consumer;
}

/// One frame acknowledges a whole run of messages, if none before them is still open.
void Receiver::settle(Connection& connection) {
  std::vector<const Command*> due;
  for (const Command& order : orders_) {
    if (order.tag != 0 && order.consumer->channel != 0) due.push_back(&order);
  }
  const auto place = [](const Command* order) {
    return std::tuple(order->consumer->channel, order->tag);
  };
  std::ranges::sort(due, {}, place);
  if (due.size() > 1) connection.cork(true);
  for (auto at = due.begin(); at != due.end(); ++at) {
    const auto& [consumer, kind, tag] = **at;
    const bool oldest = tag == consumer->first_open_tag;
    consumer->settled.at(tag - consumer->first_open_tag) = true;
    for (; !consumer->settled.empty() && consumer->settled.front(); ++consumer->first_open_tag) {
      consumer->settled.pop_front();
    }
    const bool run_goes_on =
        oldest && at + 1 != due.end() && at[1]->kind == kind &&
        place(at[1]) == std::tuple(consumer->channel, consumer->first_open_tag);
    if (kind == Command::Kind::put_back) {
      connection.put_back(consumer->channel, tag);
    } else if (!run_goes_on) {
      connection.acknowledge(consumer->channel, tag, oldest);
    }
  }
  if (due.size() > 1) connection.cork(false);
}

void Receiver::on_frame(const amqp_frame_t& frame) {
  const auto found = consumers_.find(frame.channel);
  if (found == consumers_.end()) return;
  Consumer& consumer = *found->second;
  if (frame.frame_type == AMQP_FRAME_METHOD) {
    if (frame.payload.method.id != AMQP_BASIC_DELIVER_METHOD) return;
    const auto& start = *static_cast<const amqp_basic_deliver_t*>(frame.payload.method.decoded);
    consumer.tag = start.delivery_tag;
    consumer.redelivered = start.redelivered != 0;
    consumer.settled.push_back(false);
    return;
  }
  if (frame.frame_type == AMQP_FRAME_HEADER) {
    const auto& head = frame.payload.properties;
    read_properties(*static_cast<const amqp_basic_properties_t*>(head.decoded), consumer.message);
    consumer.body_size = head.body_size;
    consumer.message.body.reserve(head.body_size);
  } else {
    const amqp_bytes_t& part = frame.payload.body_fragment;
    consumer.message.body.append(static_cast<const char*>(part.bytes), part.len);
  }
  if (consumer.message.body.size() >= consumer.body_size) deliver(consumer);
}

/// What comes after a cancel stays unacknowledged, and goes back when the channel closes.
void Receiver::deliver(Consumer& consumer) {
  Message message = std::exchange(consumer.message, {});
  auto feed = consumer.feed.lock();
  if (!feed || consumer.sink.cancelled()) return;
  consumer.sink.next({std::move(message), consumer.redelivered, std::move(feed), consumer.tag});
}

void Receiver::on_lost(const flux::Error& error) {
  take_orders();
  for (const auto& [channel, consumer] : std::exchange(consumers_, {})) {
    consumer->channel = 0;
    consumer->sink.error(error);
  }
  for (const Command& order : std::exchange(orders_, {})) order.consumer->sink.error(error);
}

}  // namespace tandem::messaging::rabbitmq
