#pragma once

#include <memory>

#include "tandem/app/application.hpp"
#include "tandem/app/server.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

/// `reactive` or `reactive-uring`, by the reactor that the program links.
std::unique_ptr<app::Server> serve_on_loops(app::Application& app, app::Listener& listener,
                                            Router router, bool cancels_at_end_of_input = true);

}  // namespace tandem::reactive
