#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tandem/app/router.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/mono.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::reactive {

using flux::Flux;
using flux::Mono;
using flux::Unit;
using http::Bytes;

/// A body in parts. The connection asks for one at a time, and only while the client takes them.
struct Parts {
  Flux<Bytes> items;
  std::optional<std::uint64_t> length;
  /// Parts gather until an empty one, or until there are enough. Otherwise each is sent at once.
  bool gathers = false;
};

struct Response {
  Response(app::Reply whole) : reply(std::move(whole)) {}
  Response(app::ReplyHead head, Parts body) : reply{std::move(head)}, parts(std::move(body)) {}

  app::Reply reply;
  std::optional<Parts> parts;
  /// Released once the last byte is with the kernel, or the connection has closed.
  std::shared_ptr<void> until_sent;
};

/// One request. A handler returns at once, and its pipeline must signal on `loop()`; it is
/// cancelled if the client leaves. An empty Mono answers 204; an error, 500 or its HttpError.
class Exchange {
 public:
  virtual app::Request& request() = 0;
  virtual loop::Loop& loop() = 0;

  /// The next `at_least` bytes of the body or more; fewer only at its end, and then none. It is
  /// ready if they have come. One at a time, and the route must have Handling::reads_body.
  virtual Mono<Bytes> read(std::size_t at_least = 1) = 0;
  /// The rest of the body. The socket is read only as far as there is demand.
  Flux<Bytes> body();

  /// Keeps this object and its request alive past a cancel. Release it on the loop.
  virtual std::shared_ptr<void> pin() = 0;

 protected:
  ~Exchange() = default;
};

struct Side {
  using Exchange = reactive::Exchange;
  using Result = Mono<Response>;
  static Result answer(Exchange&, app::Reply&& reply) { return Result::just(std::move(reply)); }
};

using Router = app::Router<Side>;

}  // namespace tandem::reactive
