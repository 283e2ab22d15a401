#pragma once

#include "tandem/app/application.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

/// What the optional parts of the server add.
struct Extensions {
  /// Called in turn. Their routes come after the service's and before the built-in ones.
  std::vector<std::function<void(Router&)>> routes;
};

/// The service's routes and then the built-in ones, behind the authorisation filter.
Router make_router(app::Application& app, const Extensions& extensions = {});

}  // namespace tandem::reactive
