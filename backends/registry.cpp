// Compiled once for each side, so that the runner links no server and a server no runner.

#include "tandem/backends/registry.hpp"

#include TANDEM_SIDE_HEADER

/// A backend defines `add_NAME` in the namespace of each side. One that lacks a side does not link.
#define TANDEM_BACKEND(name)         \
  void add_##name(BackendRegistry&); \
  add_##name(registry)

namespace tandem::TANDEM_SIDE {

/// The first database and the first binder are the defaults.
BackendRegistry register_backends() {
  BackendRegistry registry;
  TANDEM_BACKEND(postgresql);
  TANDEM_BACKEND(in_process);
  TANDEM_BACKEND(rabbitmq);
  TANDEM_BACKEND(messaging);
  return registry;
}

}  // namespace tandem::TANDEM_SIDE

namespace tandem::backends {

template <class Registry>
const Registry& registered() {
  static const Registry registry = TANDEM_SIDE::register_backends();
  return registry;
}

template const TANDEM_SIDE::BackendRegistry& registered();

}  // namespace tandem::backends
