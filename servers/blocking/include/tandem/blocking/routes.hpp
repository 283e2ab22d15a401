#pragma once

#include "tandem/app/application.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::blocking {

/// The service's routes and then the built-in ones, behind the authorisation filter. `blocking`,
/// `threads`, `offload` and `fibers` all run these.
Router make_router(app::Application& app);

}  // namespace tandem::blocking
