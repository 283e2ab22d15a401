#pragma once

#include <cstdint>
#include <optional>

#include "tandem/app/router.hpp"
#include "tandem/wait/context.hpp"

namespace tandem::blocking {

using http::Bytes;

/// Thrown by an Exchange when nothing more can be sent: the client has left, its request is
/// malformed, or the reply has no body to write. A handler lets it pass.
struct ExchangeOver {};

/// One request and its reply. Each call returns when it is done, waiting through the context.
/// A handler that returns without a reply answers 204; one that throws, 500 or its HttpError.
class Exchange {
 public:
  virtual app::Request& request() = 0;
  virtual wait::Context& context() = 0;

  /// The next `at_least` bytes of the body or more; fewer only at its end, and then none. The
  /// route must have Handling::reads_body.
  virtual Bytes read(std::size_t at_least = 1) = 0;

  /// The whole reply.
  virtual void send(app::Reply reply) = 0;

  /// Or a reply in parts, which ends when the handler returns. Parts gather until `flush`, or until
  /// there are enough; then the handler waits for the client to take them.
  virtual void start(const app::ReplyHead& head, std::optional<std::uint64_t> length = {}) = 0;
  virtual void write(Bytes part) = 0;
  virtual void flush() = 0;

 protected:
  ~Exchange() = default;
};

struct Side {
  using Exchange = blocking::Exchange;
  using Result = void;
  static void answer(Exchange& exchange, app::Reply&& reply) { exchange.send(std::move(reply)); }
};

using Router = app::Router<Side>;

}  // namespace tandem::blocking
