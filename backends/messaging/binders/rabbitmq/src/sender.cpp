#include "sender.hpp"

namespace tandem::messaging::rabbitmq {

void Sender::send(Outgoing outgoing) {
  std::unique_lock lock(queue_mutex_);
  if (stopping()) {
    lock.unlock();
    return outgoing.confirmation.error(BrokerError("the binder is closed"));
  }
  if (weight_ >= capacity_) {
    lock.unlock();
    return outgoing.confirmation.error(flux::OverflowError("too many messages await RabbitMQ"));
  }
  weight_ += weight_of(outgoing.message);
  queued_.push_back(std::move(outgoing));
  lock.unlock();
  wake();
}

void Sender::on_connected(Connection& connection) {
  connection.ask_for_confirms();
  first_tag_ = 1;
  declared_.clear();
}

/// The messages move to `batch_`, and their confirmations to `unconfirmed_`.
void Sender::take_queued() {
  batch_.clear();
  {
    const std::lock_guard lock(queue_mutex_);
    batch_.swap(queued_);
  }
  for (Outgoing& outgoing : batch_) {
    unconfirmed_.push_back({std::move(outgoing.confirmation), weight_of(outgoing.message)});
  }
}

void Sender::on_work(Connection& connection) {
  take_queued();
  for (const Outgoing& outgoing : batch_) {
    if (declared_.insert(outgoing.exchange).second) connection.declare(*outgoing.exchange);
  }
  const bool several = batch_.size() > 1;
  if (several) connection.cork(true);
  for (const Outgoing& outgoing : batch_) {
    connection.publish(outgoing.exchange->name, outgoing.partition, outgoing.message);
  }
  if (several) connection.cork(false);
  batch_.clear();
}

void Sender::on_frame(const amqp_frame_t& frame) {
  if (frame.frame_type != AMQP_FRAME_METHOD) return;
  const amqp_method_t& method = frame.payload.method;
  if (method.id == AMQP_BASIC_ACK_METHOD) {
    const auto& taken = *static_cast<const amqp_basic_ack_t*>(method.decoded);
    conclude(taken.delivery_tag, taken.multiple != 0, nullptr);
  } else if (method.id == AMQP_BASIC_NACK_METHOD) {
    const auto& refused = *static_cast<const amqp_basic_nack_t*>(method.decoded);
    conclude(refused.delivery_tag, refused.multiple != 0,
             std::make_exception_ptr(BrokerError("RabbitMQ could not keep the message")));
  }
}

void Sender::on_lost(const flux::Error& error) {
  take_queued();
  batch_.clear();
  conclude(first_tag_ + unconfirmed_.size() - 1, true, error);
}

void Sender::conclude(std::uint64_t tag, bool and_earlier, const flux::Error& error) {
  if (tag < first_tag_ || tag - first_tag_ >= unconfirmed_.size()) return;
  const std::size_t last = tag - first_tag_;
  for (std::size_t index = and_earlier ? 0 : last; index <= last; ++index) {
    auto& [confirmation, weight] = unconfirmed_[index];
    weight_ -= std::exchange(weight, 0);
    error ? confirmation.error(error) : confirmation.success({});
  }
  for (; !unconfirmed_.empty() && unconfirmed_.front().weight == 0; ++first_tag_) {
    unconfirmed_.pop_front();
  }
}

}  // namespace tandem::messaging::rabbitmq
