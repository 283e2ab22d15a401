#pragma once

#include "tandem/app/route_table.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

struct Extensions : app::Extensions<Side, loop::Loop, Mono<>> {};

/// The service's routes and then the built-in ones, behind the authorisation filter.
Router make_router(app::Application& app, const Extensions& extensions = {});

/// Runs steps outside any request. They must outlive the run, and not answer, query or send.
using StepRunner = std::function<Mono<>(loop::Loop&, const spec::Steps&)>;
StepRunner make_step_runner(app::Application& app);

}  // namespace tandem::reactive
