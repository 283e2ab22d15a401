#include "names.hpp"
#include "tandem/spec/backend.hpp"

namespace tandem::spec {
void add_rabbitmq(BackendRegistry& registry) {
  registry.binders.push_back({messaging::rabbitmq::binder_name, messaging::rabbitmq::url_variable});
}
}  // namespace tandem::spec
