#pragma once

#include <memory>

#include "tandem/app/application.hpp"
#include "tandem/app/server.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::fibers {

/// `fibers`: the code of `threads`, with a fiber for each connection. A fiber stays on its loop,
/// and where a thread would sleep in the kernel it switches back to that loop.
std::unique_ptr<app::Server> serve_on_fibers(app::Application& app, app::Listener& listener,
                                             blocking::Router router);

}  // namespace tandem::fibers
