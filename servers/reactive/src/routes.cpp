#include "tandem/reactive/routes.hpp"

#include "steps.hpp"
#include "tandem/app/authorisation.hpp"
#include "tandem/flux/operators/concat.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/sources/delay.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/loop/and_then.hpp"

namespace tandem::reactive {
namespace {

Router::Handler delayed(app::Delayed (*delay_of)(const app::Request&)) {
  return [delay_of](Exchange& exchange) -> Mono<Response> {
    const app::Delayed delay = delay_of(exchange.request());
    if (delay.wait == app::Duration::zero()) return Mono<Response>::just(delay.reply());
    return flux::delay(delay.wait, exchange.loop()) |
           flux::map([delay](Unit) { return Response(delay.reply()); });
  };
}

Mono<Response> echo(Exchange& exchange) {
  return loop::and_then(exchange.read(exchange.request().may_gather), [&exchange](Bytes part) {
    const app::ReplyHead head{.content_type = app::binary};
    if (part.size() < exchange.request().may_gather) {
      return Mono<Response>::just(app::Reply{head, std::move(part)});
    }
    return Mono<Response>::just({head,
                                 {flux::concat(flux::just(std::move(part)), exchange.body()),
                                  app::body_length(exchange.request())}});
  });
}

Router::Filter authorisation(app::Application& app) {
  const auto authoriser = std::make_shared<app::Authoriser>(app);
  return [authoriser](Exchange& exchange, const Router::Handler& next) {
    const auto* rule = authoriser->rule_for(exchange.request());
    if (rule == nullptr) return next(exchange);
    Mono<> lookup = pause(exchange.loop(), authoriser->lookup_time(exchange.request()));
    return loop::and_then(std::move(lookup), [&exchange, &next, &authoriser, rule](Unit) {
      auto refusal = authoriser->refusal(*rule, exchange.request());
      return refusal ? Mono<Response>::just(std::move(*refusal)) : next(exchange);
    });
  };
}

}  // namespace

Router make_router(app::Application& app, const Extensions& extensions) {
  const auto interpreter = std::make_shared<Interpreter>(app, extensions);
  const auto steps = [interpreter](const app::Phases& phases) {
    return [interpreter, phases](Exchange& exchange) {
      return interpreter->answer(exchange.loop(), phases);
    };
  };
  const auto stream = [interpreter](Exchange& exchange) {
    Flux<Bytes> events = interpreter->stream(exchange.loop(), app::stream_of(exchange.request()));
    return Mono<Response>::just(
        {{.content_type = app::event_stream}, {.items = std::move(events), .gathers = true}});
  };
  return app::route_table<Side>(app, {steps, delayed, echo, stream, authorisation}, extensions);
}

StepRunner make_step_runner(app::Application& app) {
  const auto interpreter = std::make_shared<Interpreter>(app);
  return [interpreter, &app](loop::Loop& loop, const spec::Steps& steps) {
    return interpreter->run_all(loop, steps, app.next_random());
  };
}

}  // namespace tandem::reactive
