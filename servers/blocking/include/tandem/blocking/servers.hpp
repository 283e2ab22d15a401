#pragma once

#include <memory>

#include "tandem/app/application.hpp"
#include "tandem/app/server.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::blocking {

/// `blocking`: a bounded pool. One poller thread watches the idle connections.
std::unique_ptr<app::Server> serve_on_pool(app::Application& app, app::Listener& listener,
                                           Router router);

/// `threads`: a thread for each connection.
std::unique_ptr<app::Server> serve_on_threads(app::Application& app, app::Listener& listener,
                                              Router router);

}  // namespace tandem::blocking
