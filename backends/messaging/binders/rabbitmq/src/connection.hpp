#pragma once

#include <memory>
#include <optional>
#include <string>

#include "amqp.hpp"
#include "tandem/messaging/rabbitmq.hpp"

namespace tandem::messaging::rabbitmq {

/// The parts of a URL.
struct BrokerAddress {
  /// Throws BrokerError, which does not repeat the URL.
  explicit BrokerAddress(std::string url);

  std::string host;
  int port = 0;
  std::string user;
  std::string password;
  std::string vhost;
};

struct Exchange {
  std::string name;
  std::size_t partitions = 1;
  bool temporary = false;
};

/// One partition of one group.
struct Queue {
  std::string name;
  Exchange exchange;
  std::size_t partition = 0;
  bool transient = false;
};

/// rabbitmq-c's blocking calls, for one thread at a time. They throw BrokerError, after which the
/// connection is of no further use.
class Connection {
 public:
  /// It is open from the start.
  static constexpr amqp_channel_t main_channel = 1;

  explicit Connection(const BrokerAddress& account);

  int socket() const { return amqp_get_sockfd(state_.get()); }
  amqp_channel_t last_channel() const;

  void declare(const Exchange& exchange);
  /// With its exchange and their binding.
  void declare(const Queue& queue);
  void delete_exchange(const std::string& name);
  void delete_queue(const std::string& name);

  /// From now on the broker confirms each message, counting from 1.
  void ask_for_confirms();
  void publish(const std::string& exchange, std::size_t partition, const Message& message);

  /// Opens `channel` for this consumer alone.
  void consume(amqp_channel_t channel, const std::string& queue, std::size_t prefetch);
  void acknowledge(amqp_channel_t channel, std::uint64_t tag, bool and_earlier);
  void put_back(amqp_channel_t channel, std::uint64_t tag);
  void close_channel(amqp_channel_t channel);

  /// While it is on, small writes share packets.
  void cork(bool on);
  /// A frame that has come, which holds until the next call. It also keeps up the heartbeat.
  std::optional<amqp_frame_t> next_frame();
  /// Returns once the broker has dealt with everything sent.
  void close();

 private:
  struct DestroyConnection {
    void operator()(amqp_connection_state_t state) const { amqp_destroy_connection(state); }
  };

  void log_in(const BrokerAddress& account);
  void check_reply();

  std::unique_ptr<amqp_connection_state_t_, DestroyConnection> state_{amqp_new_connection()};
  std::optional<amqp_channel_t> last_read_;  ///< The channel whose memory holds the last frame.
};

/// Takes the key and the headers that are text.
void read_properties(const amqp_basic_properties_t& properties, Message& message);

}  // namespace tandem::messaging::rabbitmq
