#pragma once

#include <functional>

#include "tandem/blocking/routes.hpp"
#include "tandem/messaging/user_functions.hpp"
#include "tandem/reactive/routes.hpp"

namespace tandem::host {

/// Each is given its side's router, with the service's and the built-in routes, to add to.
struct UserCode {
  std::function<void(blocking::Router&)> blocking;
  std::function<void(reactive::Router&)> reactive;
  messaging::UserFunctions messaging;
};

/// The whole of `tandem-server`: reads the options, serves until SIGTERM or SIGINT, drains, and
/// returns the exit status. For a model on the other Asio reactor it executes this program's
/// twin, whose name differs by `-uring`.
int run(int argc, char** argv, const UserCode& own = {});

}  // namespace tandem::host
