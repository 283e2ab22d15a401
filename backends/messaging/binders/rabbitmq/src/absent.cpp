#include "tandem/messaging/rabbitmq.hpp"

namespace tandem::messaging {
namespace {

[[noreturn]] void refuse_rabbitmq() {
  throw BrokerError(
      "this build has no RabbitMQ binder: run `sudo apt-get install librabbitmq-dev` and build "
      "again");
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is the real binder's.
std::unique_ptr<Binder> make_rabbitmq_binder(const RabbitOptions&, BinderOptions) {
  refuse_rabbitmq();
}

std::optional<std::string> watch_for_alarm(const std::string&, const std::stop_token&) {
  refuse_rabbitmq();
}

}  // namespace tandem::messaging
