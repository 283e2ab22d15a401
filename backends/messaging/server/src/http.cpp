#include "tandem/messaging/http.hpp"

#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/operators/publish_on.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::messaging {
namespace {

constexpr std::size_t largest_posted = std::size_t{16} << 20;

/// Waits for a Mono that gives an item, through the context, so that a fiber gives up its thread.
template <class T>
T await(wait::Context& context, Mono<T> mono) {
  struct Outcome {
    wait::Semaphore ended{0};
    T value;
    flux::Error error;
  };
  const auto outcome = std::make_shared<Outcome>();
  std::move(mono) | flux::subscribe([outcome](T value) { outcome->value = std::move(value); },
                                    [outcome](flux::Error error) {
                                      outcome->error = std::move(error);
                                      outcome->ended.release({});
                                    },
                                    [outcome] { outcome->ended.release({}); });
  context.lease(outcome->ended);
  if (outcome->error) std::rethrow_exception(std::exchange(outcome->error, nullptr));
  return std::move(outcome->value);
}

Mono<> send_for_client(Streams& streams, std::string destination, Message message) {
  return streams.send(std::move(destination), std::move(message)) |
         flux::on_error_map<std::runtime_error>([](const flux::Error& error) {
           if (flux::holds<spec::UsageError>(error)) return error;
           return std::make_exception_ptr(app::HttpError(503, flux::message_of(error)));
         });
}

Message message_from(const app::Request& request, const http::Bytes& body) {
  if (body.size() > largest_posted) throw app::HttpError(413, "a message is at most 16 MiB");
  return {std::string(body.view()), std::string(request.header("Message-Key").value_or(""))};
}

app::Predicate route_for(const Function& function, const std::string& path) {
  if (function.continuous) throw spec::UsageError(path + ": a Flux supplier cannot be a route");
  return function.takes_input ? app::post(path) : app::get(path);
}

}  // namespace

void bridge(Streams& streams, wait::Context& context, std::string destination, Message message) {
  await(context, send_for_client(streams, std::move(destination), std::move(message)));
}

Mono<> bridge(Streams& streams, loop::Loop& loop, std::string destination, Message message) {
  return send_for_client(streams, std::move(destination), std::move(message)) |
         flux::publish_on(loop, 1);
}

Message read_message(blocking::Exchange& exchange) {
  return message_from(exchange.request(), exchange.read(largest_posted + 1));
}

Mono<Message> read_message(reactive::Exchange& exchange) {
  return exchange.read(largest_posted + 1) | flux::map([&exchange](const http::Bytes& body) {
           return message_from(exchange.request(), body);
         });
}

app::Reply reply_with(Messages results) {
  if (results.empty()) return app::text_reply("", 202);
  std::string body = std::move(results.front().body);
  for (const Message& further : std::span(results).subspan(1)) body += '\n' + further.body;
  return {{.content_type = app::binary}, http::Bytes(std::move(body))};
}

void serve(blocking::Router& router, const std::string& path, Streams& streams,
           const std::string& name) {
  const Function& function = streams.function_named(name);
  const auto handler = [&function, &streams](blocking::Exchange& exchange) {
    Mono<Messages> call = function.apply(read_message(exchange));
    if (function.reactive) call = std::move(call) | flux::subscribe_on(streams.scheduler());
    exchange.send(reply_with(await(exchange.context(), std::move(call))));
  };
  router.add(route_for(function, path), handler, app::Handling::reads_body);
}

void serve(reactive::Router& router, const std::string& path, Streams& streams,
           const std::string& name, flux::Scheduler& offload) {
  const Function& function = streams.function_named(name);
  flux::Scheduler& place = function.reactive ? streams.scheduler() : offload;
  const auto handler = [&function, &place](reactive::Exchange& exchange) {
    return loop::and_then(read_message(exchange), [&](Message input) -> Mono<reactive::Response> {
      return function.apply(std::move(input)) | flux::subscribe_on(place) |
             flux::publish_on(exchange.loop(), 1) | flux::map([](Messages results) {
               return reactive::Response(reply_with(std::move(results)));
             });
    });
  };
  router.add(route_for(function, path), handler, app::Handling::reads_body);
}

}  // namespace tandem::messaging
