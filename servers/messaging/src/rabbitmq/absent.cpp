#include "tandem/messaging/rabbitmq.hpp"

namespace tandem::messaging {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is the real binder's.
std::unique_ptr<Binder> make_rabbitmq_binder(const RabbitOptions&, BinderOptions) {
  throw BrokerError(
      "this build has no RabbitMQ binder: run `sudo apt-get install librabbitmq-dev` and build "
      "again");
}

}  // namespace tandem::messaging
