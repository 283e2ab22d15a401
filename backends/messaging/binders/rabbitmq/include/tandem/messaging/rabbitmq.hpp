#pragma once

#include <optional>
#include <stop_token>

#include "tandem/messaging/binder.hpp"

namespace tandem::messaging {

struct RabbitOptions {
  std::string url;                 ///< `amqp://USER:PASSWORD@HOST:PORT/VHOST`
  std::string prefix = "tandem.";  ///< Before the name of every exchange and queue.
  /// `close` deletes the exchanges and queues that were used. If it never comes, they expire.
  bool temporary = false;
};

/// Durable queues, persistent messages and publisher confirms. It connects when first used, and
/// again after a failure. Throws BrokerError for a bad URL, or if built without rabbitmq-c.
std::unique_ptr<Binder> make_rabbitmq_binder(const RabbitOptions& broker,
                                             BinderOptions options = {});

/// Blocks until the broker holds publishers back for a resource alarm, and gives its reason, such
/// as `low on memory`. Gives nothing where there was none up to `stop`. Throws BrokerError.
std::optional<std::string> watch_for_alarm(const std::string& url, const std::stop_token& stop);

}  // namespace tandem::messaging
