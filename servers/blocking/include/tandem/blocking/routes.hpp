#pragma once

#include "tandem/app/application.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::blocking {

using QueryStep = std::function<void(wait::Context&, const spec::step::Query&, const app::Random&)>;

/// What the optional parts of the server add.
struct Extensions {
  /// Called in turn. Their routes come after the service's and before the built-in ones.
  std::vector<std::function<void(Router&)>> routes;
  QueryStep query;
};

/// The service's routes and then the built-in ones, behind the authorisation filter. `blocking`,
/// `threads`, `offload` and `fibers` all run these.
Router make_router(app::Application& app, const Extensions& extensions = {});

}  // namespace tandem::blocking
