#include <poll.h>

#include <condition_variable>
#include <random>

#include "connection.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::messaging {
namespace rabbitmq {
namespace {

/// A broker tells only those who publish, and this message is for a queue that nobody has.
std::optional<std::string> probe_for_alarm(Connection& connection, std::size_t unused_key) {
  connection.publish("", unused_key, {});
  do {
    while (const auto frame = connection.next_frame()) {
      if (frame->frame_type != AMQP_FRAME_METHOD) continue;
      const amqp_method_t& method = frame->payload.method;
      if (method.id == AMQP_BASIC_ACK_METHOD) return std::nullopt;
      if (method.id != AMQP_CONNECTION_BLOCKED_METHOD) continue;
      const amqp_bytes_t reason = static_cast<amqp_connection_blocked_t*>(method.decoded)->reason;
      return std::string(static_cast<const char*>(reason.bytes), reason.len);
    }
  } while (net::wait_for(connection.socket(), POLLIN, std::chrono::seconds(5)));
  return std::nullopt;
}

}  // namespace
}  // namespace rabbitmq

std::optional<std::string> watch_for_alarm(const std::string& url, const std::stop_token& stop) {
  rabbitmq::Connection connection{rabbitmq::BrokerAddress(url)};
  connection.ask_for_confirms();
  std::random_device random;
  const std::size_t unused_key = std::uniform_int_distribution<std::size_t>()(random);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (bool is_last = false; !is_last;) {
    std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(250),
                                           [] { return false; });
    is_last = stop.stop_requested();
    if (auto alarm = rabbitmq::probe_for_alarm(connection, unused_key)) return alarm;
  }
  connection.close();
  return std::nullopt;
}

}  // namespace tandem::messaging
