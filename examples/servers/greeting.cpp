// tandem-server with one more route, written once for each side.

#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/sources/delay.hpp"
#include "tandem/host/run.hpp"

using namespace std::chrono_literals;
using namespace tandem;

app::Reply greeting(const app::Request& request) {
  return app::text_reply("Hello, " + std::string(request.variable("name")));
}

void add_blocking(blocking::Router& router) {
  router.add(app::get("/greet/{name}"), [](blocking::Exchange& exchange) {
    exchange.context().sleep(10ms);
    exchange.send(greeting(exchange.request()));
  });
}

void add_reactive(reactive::Router& router) {
  router.add(app::get("/greet/{name}"), [](reactive::Exchange& exchange) {
    return flux::delay(10ms, exchange.loop()) | flux::map([&exchange](flux::Unit) {
             return reactive::Response(greeting(exchange.request()));
           });
  });
}

int main(int argc, char** argv) { return host::run(argc, argv, {add_blocking, add_reactive}); }
