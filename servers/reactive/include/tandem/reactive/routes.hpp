#pragma once

#include "tandem/app/application.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

using SendStep = std::function<Mono<>(loop::Loop&, const spec::step::Send&)>;
using QueryStep = std::function<Mono<>(loop::Loop&, const spec::step::Query&, const app::Random&)>;

/// What the optional parts of the server add.
struct Extensions {
  /// Called in turn. Their routes come after the service's and before the built-in ones.
  std::vector<std::function<void(Router&)>> routes;
  QueryStep query;
  SendStep send;
};

/// The service's routes and then the built-in ones, behind the authorisation filter.
Router make_router(app::Application& app, const Extensions& extensions = {});

/// Runs steps outside any request. They must outlive the run, and not answer, query or send.
using StepRunner = std::function<Mono<>(loop::Loop&, const spec::Steps&)>;
StepRunner make_step_runner(app::Application& app);

}  // namespace tandem::reactive
