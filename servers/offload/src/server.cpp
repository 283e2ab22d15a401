#include "tandem/offload/server.hpp"

#include "job.hpp"
#include "tandem/app/workers.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/loop/waits.hpp"
#include "tandem/reactive/server.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::offload {
namespace {

using flux::Mono;
using reactive::Response;

/// Turns a blocking handler into a reactive one.
class Workers {
 public:
  explicit Workers(app::Application& app)
      : app_(app),
        context_(app.spec().fanout_pool),
        room_(app.capacity()),
        pool_(app::make_worker_pool(app)) {}

  Mono<Response> handle(reactive::Exchange& exchange, const blocking::Router::Route& route) {
    if (app_.spec().blocking_io || route.handling != app::Handling::reads_body) {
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
    const bool holds_back = app_.spec().queue && !app_.spec().shed;
    Mono<wait::Lease> place =
        holds_back ? loop::lease(exchange.loop(), room_) : Mono<wait::Lease>::just({});
    return loop::and_then(std::move(place), [this, &exchange, input](wait::Lease granted) {
      input->place = std::move(granted);
      return Mono<Response>(
          flux::create_mono<Response>([this, &exchange, input](flux::MonoSink<Response> sink) {
            std::make_shared<Job>(app_, context_, exchange, std::move(*input), std::move(sink))
                ->post_to(*pool_);
          }));
    });
  }

  app::Application& app_;
  wait::ThreadContext context_;
  wait::Semaphore room_;
  std::unique_ptr<flux::Scheduler> pool_;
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
  const auto workers = std::make_shared<Workers>(app);
  auto adapted = router.adapt<reactive::Side>([&](blocking::Router::Route route) {
    if (app.spec().blocking_io) route = dropping_body_first(std::move(route));
    const auto handler = [workers, route](reactive::Exchange& exchange) {
      return workers->handle(exchange, route);
    };
    return reactive::Router::Route{route.when, handler, route.handling};
  });
  // A blocking handler cannot be cancelled, so it answers a client that has only stopped sending.
  return reactive::serve_on_loops(app, listener, std::move(adapted), false);
}

}  // namespace tandem::offload
