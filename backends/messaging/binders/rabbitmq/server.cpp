#include <fmt/format.h>

#include "names.hpp"
#include "tandem/app/backend.hpp"
#include "tandem/messaging/rabbitmq.hpp"
#include "tandem/spec/database.hpp"

namespace tandem::app {

void add_rabbitmq(BackendRegistry& registry) {
  using namespace messaging;
  registry.binders[rabbitmq::binder_name] = [](BinderOptions options) {
    const auto url = spec::variable_if_set(rabbitmq::url_variable);
    if (!url) {
      throw spec::UsageError(fmt::format(
          "the binder rabbitmq needs the broker's URL in {} (`tandem broker` starts a private one)",
          rabbitmq::url_variable));
    }
    RabbitOptions broker{.url = *url};
    if (const char* trial = std::getenv(rabbitmq::trial_variable)) {
      broker.prefix = fmt::format("tandem-{}.", trial);
      broker.temporary = true;
    }
    return make_rabbitmq_binder(broker, std::move(options));
  };
}

}  // namespace tandem::app
