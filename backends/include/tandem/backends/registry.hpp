#pragma once

namespace tandem::backends {

/// What every backend adds to one side of Tandem: runner::BackendRegistry.
template <class Parts>
Parts registered();

}  // namespace tandem::backends
