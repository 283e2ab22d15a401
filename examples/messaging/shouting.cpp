// tandem-server with a supplier, a function and a consumer of its own, and a handler that sends.
// shouting.toml binds them:
//
//     example-shouting --model reactive --scenario examples/messaging/shouting.toml
//     curl -d hello localhost:8080/shout     # The function, as a route.
//     curl -d hello localhost:8080/say       # Through the bridge, to the consumer.

#include <algorithm>
#include <cctype>
#include <iostream>

#include "tandem/flux/operators/map.hpp"
#include "tandem/host/run.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/messaging/http.hpp"

using namespace tandem;
using messaging::Message;

namespace {

Message shout(Message message) {
  std::ranges::transform(message.body, message.body.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return message;
}

void print(const Message& message) { std::cout << message.body << '\n' << std::flush; }

}  // namespace

int main(int argc, char** argv) {
  messaging::Streams* streams = nullptr;
  const auto say_blocking = [&](blocking::Exchange& exchange) {
    bridge(*streams, exchange.context(), "words", messaging::read_message(exchange));
    exchange.send(app::text_reply("", 202));
  };
  const auto say_reactive = [&](reactive::Exchange& exchange) -> flux::Mono<reactive::Response> {
    const auto send = [&](Message m) {
      return bridge(*streams, exchange.loop(), "words", std::move(m));
    };
    return loop::and_then(messaging::read_message(exchange), send) |
           flux::map([](flux::Unit) { return reactive::Response(app::text_reply("", 202)); });
  };
  const auto route = [](auto handler) {
    return [=](auto& router) { router.add(app::post("/say"), handler, app::Handling::reads_body); };
  };
  const messaging::Functions functions = {
      {"tick", messaging::supplier([] { return Message{"tick"}; })},
      {"shout", messaging::function(shout)},
      {"print", messaging::consumer(print)}};
  return host::run(argc, argv,
                   {.blocking = route(say_blocking),
                    .reactive = route(say_reactive),
                    .messaging = {functions, [&](auto& started) { streams = &started; }}});
}
