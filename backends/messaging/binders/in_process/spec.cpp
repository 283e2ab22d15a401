#include "tandem/spec/backend.hpp"

namespace tandem::spec {
void add_in_process(BackendRegistry& registry) { registry.binders.push_back({"in-process"}); }
}  // namespace tandem::spec
