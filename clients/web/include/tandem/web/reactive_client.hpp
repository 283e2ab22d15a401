#pragma once

#include <memory>

#include "tandem/flux/flux.hpp"
#include "tandem/flux/mono.hpp"
#include "tandem/http/bytes.hpp"
#include "tandem/loop/loop.hpp"
#include "tandem/web/message.hpp"

namespace tandem::web {

template <class Transport>
class Origin;

/// A response whose body is still on the wire.
struct Exchange {
  Response head;
  /// For one subscriber. The socket is read only on demand; dropping it closes the connection.
  flux::Flux<http::Bytes> body;
};

/// An HTTP client for event loops, with a pool of keep-alive connections. Thread-safe, but each
/// call must be subscribed to, asked and cancelled on the loop that it names. Nothing is sent
/// before the subscription, and a cancel closes the connection. Destroy it after its loops have
/// stopped, and before they are destroyed.
class ReactiveClient {
 public:
  /// Sent in chunks as the socket drains, in place of `Request::body`. A Mono converts to it.
  using Body = std::optional<flux::Flux<http::Bytes>>;

  /// Resolves the host now.
  explicit ReactiveClient(Options options);
  ~ReactiveClient();

  /// The head, whatever its status, and the body as a Flux.
  flux::Mono<Exchange> exchange(loop::Loop& loop, Request request, Body body = {});
  /// The whole response. A status of 400 or above is a StatusError.
  flux::Mono<Response> retrieve(loop::Loop& loop, Request request, Body body = {});
  /// The body as it comes. A status of 400 or above is a StatusError.
  flux::Flux<http::Bytes> stream(loop::Loop& loop, Request request, Body body = {});

 private:
  std::unique_ptr<Origin<loop::StreamPtr>> origin_;
};

}  // namespace tandem::web
