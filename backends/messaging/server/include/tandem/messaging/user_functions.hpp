#pragma once

#include "tandem/messaging/streams.hpp"

namespace tandem::messaging {

/// What a program built on the server brings.
struct UserFunctions {
  /// For the bindings that have no steps.
  Functions functions;
  /// Called before any route is added, so that handlers can use the bridge.
  std::function<void(Streams&)> on_start;
};

}  // namespace tandem::messaging
