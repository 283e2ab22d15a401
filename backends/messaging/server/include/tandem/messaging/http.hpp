#pragma once

#include "tandem/blocking/exchange.hpp"
#include "tandem/messaging/streams.hpp"
#include "tandem/reactive/exchange.hpp"

// Where HTTP handlers and messaging meet. `streams` must outlive the handlers' work.
namespace tandem::messaging {

/// The bridge for each kind of handler: it ends once the message is safe, and holds no loop or
/// fiber thread meanwhile. A full queue or an absent broker is an app::HttpError with status 503.
void bridge(Streams& streams, wait::Context& context, std::string destination, Message message);
Mono<> bridge(Streams& streams, loop::Loop& loop, std::string destination, Message message);

/// The request's body, with the header `Message-Key` as its key. Over 16 MiB is a 413. The route
/// must have Handling::reads_body.
Message read_message(blocking::Exchange& exchange);
Mono<Message> read_message(reactive::Exchange& exchange);

/// The bodies, with a line end between them, or 202 for none.
app::Reply reply_with(Messages results);

/// Serves the function `name` at `path`: a supplier by GET, and any other by POST. Its results go
/// to the client, not to a destination. A loop hands an imperative function to `offload`.
void serve(blocking::Router& router, const std::string& path, Streams& streams,
           const std::string& name);
void serve(reactive::Router& router, const std::string& path, Streams& streams,
           const std::string& name, flux::Scheduler& offload);

}  // namespace tandem::messaging
