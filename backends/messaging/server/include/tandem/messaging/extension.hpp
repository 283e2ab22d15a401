#pragma once

#include "tandem/blocking/routes.hpp"
#include "tandem/messaging/streams.hpp"
#include "tandem/reactive/routes.hpp"

namespace tandem::messaging {

/// What a program built on the server brings.
struct UserFunctions {
  /// For the bindings that have no steps.
  Functions functions;
  /// Called before any route is added, so that handlers can use the bridge.
  std::function<void(Streams&)> on_start;
};

/// Starts the service's bindings, if it has any or sends, and adds their routes and the `send`
/// step. `own_url` is where this server listens.
void extend(blocking::Extensions& extensions, app::Application& app, const UserFunctions& own,
            const std::string& own_url);
void extend(reactive::Extensions& extensions, app::Application& app, const UserFunctions& own,
            const std::string& own_url);

}  // namespace tandem::messaging
