#pragma once

namespace tandem::backends {

/// What all the backends add to one side of Tandem: the BackendRegistry of `spec` (scenarios), of
/// `runner` or of `app` (a server). Link tandem::backends_SIDE for it.
template <class Registry>
const Registry& registered();

}  // namespace tandem::backends
