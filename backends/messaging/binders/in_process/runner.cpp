#include "tandem/runner/backend.hpp"

namespace tandem::runner {
void add_in_process(BackendRegistry&) {}  // There is nothing to start.
}  // namespace tandem::runner
