#pragma once

#include <memory>

#include "tandem/app/application.hpp"
#include "tandem/app/server.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::offload {

/// `offload`: the loops own the sockets, and blocking handlers run on the pool.
///
/// A worker is taken once the request's body has come, and is free once the handler returns. With
/// `--io blocking` it is taken at the head, and held until the reply's last byte has been sent.
std::unique_ptr<app::Server> serve_on_loops_and_pool(app::Application& app, app::Listener& listener,
                                                     const blocking::Router& router);

}  // namespace tandem::offload
