#include "tandem/web/reactive_client.hpp"

#include "reactive_call.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/operators/retry.hpp"
#include "tandem/flux/operators/take.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/http/writer.hpp"
#include "tandem/loop/and_then.hpp"

namespace tandem::web {
namespace {

using CallPtr = std::shared_ptr<ReactiveCall>;
using flux::Mono;
using flux::Unit;
using loop::and_then;

Mono<> send_chunks(ReactiveCall* call, flux::Flux<http::Bytes> body) {
  Mono<> sent = std::move(body) | flux::concat_map([call](const http::Bytes& part) {
                  std::string chunk;
                  http::append_chunk(chunk, part.view());
                  return call->send(std::move(chunk));
                }) |
                flux::then();
  return and_then(std::move(sent),
                  [call](Unit) { return call->send(std::string(http::last_chunk)); });
}

Mono<> send_and_read_head(ReactiveCall* call, const ReactiveClient::Body& body) {
  Mono<> sent = and_then(call->connect(), [call, chunked = body.has_value()](Unit) {
    return call->send_request(chunked);
  });
  if (body) sent = and_then(std::move(sent), [=](Unit) { return send_chunks(call, *body); });
  return and_then(std::move(sent), [call](Unit) { return call->read_head(); });
}

/// Makes a call for each subscription, and goes on with `next(call)` once its head has come.
template <class Next>
auto after_head(StreamOrigin& origin, loop::Loop& loop, Request request, ReactiveClient::Body body,
                Next next) {
  return flux::defer([&origin, &loop, request = std::move(request), body = std::move(body), next] {
    const auto call = std::make_shared<ReactiveCall>(origin, loop, request);
    Mono<> head = and_then(call->take_permit(), [call, body](Unit) -> Mono<> {
      return flux::defer([call, body] { return send_and_read_head(call.get(), body); }) |
             flux::retry(1, [call](const flux::Error&) { return call->was_stale(); });
    });
    return std::move(head) | flux::concat_map([call, next](Unit) { return next(call); });
  });
}

Mono<Response> whole_response(const CallPtr& call) {
  return and_then(call->read_body(ResponseReader::whole), [call](Unit) {
    return Mono<Response>::just(successful(std::move(call->response())));
  });
}

flux::Flux<http::Bytes> body_parts(const CallPtr& call) {
  return flux::defer([call] { return call->read_body(1); }) | flux::repeat() |
         flux::map([call](Unit) { return http::Bytes(std::exchange(call->response().body, {})); }) |
         flux::take_while([](const http::Bytes& part) { return !part.empty(); });
}

}  // namespace

ReactiveClient::ReactiveClient(Options options)
    : origin_(std::make_unique<StreamOrigin>(std::move(options))) {}

ReactiveClient::~ReactiveClient() = default;

Mono<Exchange> ReactiveClient::exchange(loop::Loop& loop, Request request, Body body) {
  return after_head(*origin_, loop, std::move(request), std::move(body), [](const CallPtr& call) {
    return Mono<Exchange>::just({call->response(), body_parts(call)});
  });
}

Mono<Response> ReactiveClient::retrieve(loop::Loop& loop, Request request, Body body) {
  return after_head(*origin_, loop, std::move(request), std::move(body), whole_response);
}

flux::Flux<http::Bytes> ReactiveClient::stream(loop::Loop& loop, Request request, Body body) {
  return after_head(*origin_, loop, std::move(request), std::move(body),
                    [](const CallPtr& call) -> flux::Flux<http::Bytes> {
                      if (call->response().status < 400) return body_parts(call);
                      return whole_response(call) |
                             flux::map([](const Response&) { return http::Bytes(); });
                    });
}

}  // namespace tandem::web
