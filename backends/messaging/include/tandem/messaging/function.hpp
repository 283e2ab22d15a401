#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tandem/messaging/binder.hpp"

namespace tandem::messaging {

using Messages = std::vector<Message>;

/// A supplier, a function or a consumer, in the one shape that bindings and routes call. Make it
/// with one of the functions below. It may be called from several threads at once.
struct Function {
  /// Exactly one of the two is set. The first may hold its thread.
  std::function<Messages(Message)> imperative;
  std::function<Flux<Message>(Message)> reactive;
  bool takes_input = true;
  /// A supplier that is subscribed to once, and not polled.
  bool continuous = false;

  /// One call, on subscription. An imperative one holds the subscribing thread.
  Mono<Messages> apply(Message input) const;
};

/// By the names that bindings use.
using Functions = std::map<std::string, Function, std::less<>>;

/// `poll` is called again a fixed delay after its last message was sent.
Function supplier(std::function<std::optional<Message>()> poll);
/// Returning nothing sends nothing.
Function function(std::function<std::optional<Message>(Message)> transform);
Function consumer(std::function<void(Message)> accept);

/// It is asked for messages only as fast as the binder takes them.
Function flux_supplier(Flux<Message> messages);
/// A pipeline for each message, which is acknowledged once all its results are sent.
Function reactive_function(std::function<Flux<Message>(Message)> transform);
Function reactive_consumer(std::function<Mono<>(Message)> accept);

/// A message inside a pipeline over a whole Flux. It has been processed when it comes out at the
/// end. One that is destroyed on the way has failed an attempt.
class Envelope {
 public:
  Envelope(Message content, flux::MonoSink<Message> outcome)
      : message(std::move(content)), outcome_(std::move(outcome)) {}
  Envelope(Envelope&&) noexcept = default;
  Envelope& operator=(Envelope&&) noexcept = default;
  ~Envelope();

  /// Processed, and `message` is to be sent on.
  void forward() { outcome_.success(std::move(message)); }
  /// Processed, with nothing to send. Call it before filtering an envelope out.
  void skip() { outcome_.complete(); }
  void fail(flux::Error error) { outcome_.error(std::move(error)); }

  Message message;

 private:
  flux::MonoSink<Message> outcome_;
};

/// One pipeline for all messages, for operators that look across them. Bound without an
/// output, it is a consumer. If it ends or fails, it is built anew for the next message.
Function flux_function(std::function<Flux<Envelope>(Flux<Envelope>)> pipeline);

}  // namespace tandem::messaging
