#pragma once

#include <optional>
#include <span>

#include "tandem/reactive/routes.hpp"
#include "tandem/web/reactive_client.hpp"

namespace tandem::reactive {

/// Runs a route's steps as a pipeline. servers/blocking/src/steps.hpp is its twin.
class Interpreter {
 public:
  explicit Interpreter(app::Application& app, const Extensions& extensions = {})
      : app_(app), query_(extensions.query), send_(extensions.send), client_(app.upstream()) {}

  Mono<Response> answer(loop::Loop& loop, const app::Phases& route);
  Flux<Bytes> stream(loop::Loop& loop, const spec::step::Stream& events);
  Mono<> run_all(loop::Loop& loop, std::span<const spec::Step> steps, app::Random random);

 private:
  Mono<> run(loop::Loop& loop, const spec::Step& step, app::Random random);
  Mono<> start(loop::Loop& loop, const spec::Step& step, app::Random random);
  Flux<Bytes> write(loop::Loop& loop, const spec::Step& step, app::Random random);
  Mono<> call(loop::Loop& loop, const spec::Step& step, app::Random random);
  Mono<web::Response> ask(loop::Loop& loop, const spec::Step& step, app::Random random);

  app::Application& app_;
  decltype(Extensions::query) query_;
  decltype(Extensions::send) send_;
  std::optional<web::ReactiveClient> client_;
};

/// Like a sleep, a wait of no time does not give up its turn.
Mono<> pause(loop::Loop& loop, app::Duration time);

}  // namespace tandem::reactive
