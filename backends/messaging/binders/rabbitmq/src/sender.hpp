#pragma once

#include <deque>
#include <set>
#include <vector>

#include "connection_thread.hpp"

namespace tandem::messaging::rabbitmq {

/// Publishes on a connection of its own, since a broker that is short of room stops reading from
/// publishers, and acknowledgements must still get through.
class Sender final : public ConnectionThread {
 public:
  struct Outgoing {
    const Exchange* exchange;  ///< It must outlive the sender's thread.
    std::size_t partition;
    Message message;
    flux::MonoSink<Unit> confirmation;
  };

  Sender(BrokerAddress account, std::size_t capacity)
      : ConnectionThread(std::move(account)), capacity_(capacity) {}

  /// From any thread.
  void send(Outgoing outgoing);

 private:
  struct Unconfirmed {
    flux::MonoSink<Unit> confirmation;
    std::size_t weight;
  };

  void on_connected(Connection& connection) override;
  void on_work(Connection& connection) override;
  void on_frame(const amqp_frame_t& frame) override;
  void on_lost(const flux::Error& error) override;

  void take_queued();
  void conclude(std::uint64_t tag, bool and_earlier, const flux::Error& error);

  const std::size_t capacity_;
  std::atomic<std::size_t> weight_{0};  ///< Of all that is queued or unconfirmed.
  std::mutex queue_mutex_;
  std::vector<Outgoing> queued_;

  // The thread's own.
  std::vector<Outgoing> batch_;
  std::deque<Unconfirmed> unconfirmed_;
  std::uint64_t first_tag_ = 1;  ///< Of `unconfirmed_`.
  std::set<const Exchange*> declared_;
};

}  // namespace tandem::messaging::rabbitmq
