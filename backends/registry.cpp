#include "tandem/backends/registry.hpp"

#include "tandem/runner/backend.hpp"

namespace tandem::runner {
void add_postgresql(BackendRegistry& registry);
void add_rabbitmq(BackendRegistry& registry);
void add_ledger(BackendRegistry& registry);
}  // namespace tandem::runner

namespace tandem::backends {

template <class Registry>
Registry registered() {
  Registry registry;
  runner::add_postgresql(registry);
  runner::add_rabbitmq(registry);
  runner::add_ledger(registry);
  return registry;
}

template runner::BackendRegistry registered();

}  // namespace tandem::backends
