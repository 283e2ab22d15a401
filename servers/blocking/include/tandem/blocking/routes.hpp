#pragma once

#include "tandem/app/route_table.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::blocking {

struct Extensions : app::Extensions<Side, wait::Context, void> {};

/// The service's routes and then the built-in ones, behind the authorisation filter. `blocking`,
/// `threads`, `offload` and `fibers` all run these.
Router make_router(app::Application& app, const Extensions& extensions = {});

/// Runs steps outside any request. They must outlive the run, and not answer, query or send.
using StepRunner = std::function<void(wait::Context&, const spec::Steps&)>;
StepRunner make_step_runner(app::Application& app);

}  // namespace tandem::blocking
