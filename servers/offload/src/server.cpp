#include "tandem/offload/server.hpp"

#include "job.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/loop/waits.hpp"
#include "tandem/reactive/server.hpp"

namespace tandem::offload {
namespace {

using flux::Mono;
using reactive::Response;

/// Turns a blocking handler into a reactive one.
class Dispatcher {
 public:
  explicit Dispatcher(app::Application& app) : workers_(app, app::WorkerPool::Size::bounded) {}

  Mono<Response> handle(reactive::Exchange& exchange, const blocking::Router::Route& route) {
    if (workers_.app.spec().blocking_io || route.handling != app::Handling::reads_body) {
      return enqueue(exchange, route, std::nullopt);
    }
    return loop::and_then(exchange.read(exchange.request().may_gather),
                          [this, &exchange, &route](Bytes body) {
                            return enqueue(exchange, route, std::move(body));
                          });
  }

 private:
  Mono<Response> enqueue(reactive::Exchange& exchange, const blocking::Router::Route& route,
                         std::optional<Bytes> body) {
    const auto input = std::make_shared<Job::Input>(
        Job::Input{route.handler, std::move(body), {}, app::Clock::now()});

    Mono<wait::Lease> place = workers_.holds_back ? loop::lease(exchange.loop(), workers_.places)
                                                  : Mono<wait::Lease>::just({});
    return loop::and_then(std::move(place), [this, &exchange, input](wait::Lease granted) {
      input->place = std::move(granted);
      return Mono<Response>(
          flux::create_mono<Response>([this, &exchange, input](flux::MonoSink<Response> sink) {
            std::make_shared<Job>(workers_, exchange, std::move(*input), std::move(sink))->post();
          }));
    });
  }

  app::WorkerPool workers_;
};

/// With blocking I/O, even a body that nobody reads is waited for by the worker.
blocking::Router::Route dropping_body_first(blocking::Router::Route route) {
  if (route.handling == app::Handling::reads_body) return route;
  route.handler = [handler = std::move(route.handler)](blocking::Exchange& exchange) {
    if (exchange.request().head->framing != http::Framing::none) {
      while (!exchange.read().empty()) {
      }
    }
    handler(exchange);
  };
  route.handling = app::Handling::reads_body;
  return route;
}

}  // namespace

std::unique_ptr<app::Server> serve_on_loops_and_pool(app::Application& app, app::Listener& listener,
                                                     const blocking::Router& router) {
  const auto dispatcher = std::make_shared<Dispatcher>(app);
  auto adapted = router.adapt<reactive::Side>([&](blocking::Router::Route route) {
    if (app.spec().blocking_io) route = dropping_body_first(std::move(route));
    const auto handler = [dispatcher, route](reactive::Exchange& exchange) {
      return dispatcher->handle(exchange, route);
    };
    return reactive::Router::Route{route.when, handler, route.handling};
  });
  // A blocking handler cannot be cancelled, so it answers a client that has only stopped sending.
  return reactive::serve_on_loops(app, listener, std::move(adapted), false);
}

}  // namespace tandem::offload
