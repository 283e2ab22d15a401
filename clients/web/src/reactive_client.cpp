#include "tandem/web/reactive_client.hpp"

#include "reactive_call.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/operators/take.hpp"

namespace tandem::web {
namespace {

using CallPtr = std::shared_ptr<ReactiveCall>;
using flux::Mono;

/// Makes a call for each subscription, and gives it once `at_least` bytes of its body have come.
auto new_call(StreamOrigin& origin, loop::Loop& loop, Request request, ReactiveClient::Body body,
              std::size_t at_least) {
  return flux::create_mono<ReactiveCall*>([&origin, &loop, request = std::move(request),
                                           body = std::move(body), at_least,
                                           call = CallPtr()](ReactiveCall::Sink sink) mutable {
    call = std::make_shared<ReactiveCall>(origin, loop, std::move(request), std::move(body));
    call->start(at_least, std::move(sink));
  });
}

auto more_body(ReactiveCall* call, std::size_t at_least) {
  return flux::create_mono<ReactiveCall*>(
      [call = call->shared_from_this(), at_least](ReactiveCall::Sink sink) {
        call->read_body(at_least, std::move(sink));
      });
}

Response whole_response(ReactiveCall* call) { return successful(std::move(call->response())); }

http::Bytes take_part(ReactiveCall* call) {
  return http::Bytes(std::exchange(call->response().body, {}));
}

flux::Flux<http::Bytes> body_parts(ReactiveCall* call) {
  return more_body(call, 1) | flux::repeat() | flux::map(take_part) |
         flux::take_while([](const http::Bytes& part) { return !part.empty(); });
}

}  // namespace

ReactiveClient::ReactiveClient(Options options)
    : origin_(std::make_unique<StreamOrigin>(std::move(options))) {}

ReactiveClient::~ReactiveClient() = default;

Mono<Exchange> ReactiveClient::exchange(loop::Loop& loop, Request request, Body body) {
  return new_call(*origin_, loop, std::move(request), std::move(body), 0) |
         flux::map([](ReactiveCall* call) { return Exchange{call->response(), body_parts(call)}; });
}

Mono<Response> ReactiveClient::retrieve(loop::Loop& loop, Request request, Body body) {
  return new_call(*origin_, loop, std::move(request), std::move(body), ResponseReader::whole) |
         flux::map(whole_response);
}

flux::Flux<http::Bytes> ReactiveClient::stream(loop::Loop& loop, Request request, Body body) {
  return new_call(*origin_, loop, std::move(request), std::move(body), 0) |
         flux::concat_map([](ReactiveCall* call) -> flux::Flux<http::Bytes> {
           if (call->response().status < 400) return body_parts(call);
           return more_body(call, ResponseReader::whole) | flux::map(whole_response) |
                  flux::map([](const Response&) { return http::Bytes(); });
         });
}

}  // namespace tandem::web
