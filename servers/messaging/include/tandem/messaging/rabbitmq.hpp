#pragma once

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

}  // namespace tandem::messaging
