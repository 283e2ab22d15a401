#include "tandem/backends/registry.hpp"

#include "tandem/runner/backend.hpp"

namespace tandem::runner {
void add_postgresql(BackendParts& parts);
void add_rabbitmq(BackendParts& parts);
void add_ledger(BackendParts& parts);
}  // namespace tandem::runner

namespace tandem::backends {

template <class Parts>
Parts registered() {
  Parts parts;
  runner::add_postgresql(parts);
  runner::add_rabbitmq(parts);
  runner::add_ledger(parts);
  return parts;
}

template runner::BackendParts registered();

}  // namespace tandem::backends
