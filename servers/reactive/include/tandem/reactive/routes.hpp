#pragma once

#include "tandem/app/application.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

/// The service's routes and then the built-in ones, behind the authorisation filter.
Router make_router(app::Application& app);

}  // namespace tandem::reactive
