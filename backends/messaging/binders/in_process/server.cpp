#include "tandem/app/backend.hpp"
#include "tandem/messaging/binder.hpp"

namespace tandem::app {
void add_in_process(BackendRegistry& registry) {
  registry.binders["in-process"] = messaging::make_in_process_binder;
}
}  // namespace tandem::app
