#include "tandem/messaging/function.hpp"

#include <mutex>

#include "tandem/flux/operators/collect.hpp"
#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/processor.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/sources/generate.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::messaging {
namespace {

Messages at_most_one(std::optional<Message> message) {
  Messages messages;
  if (message) messages.push_back(std::move(*message));
  return messages;
}

/// Feeds single messages into one long pipeline. Its callers bound how many are inside.
class SharedPipeline {
 public:
  using Build = std::function<Flux<Envelope>(Flux<Envelope>)>;

  explicit SharedPipeline(Build build) : build_(std::move(build)) {}
  SharedPipeline(const SharedPipeline&) = delete;
  SharedPipeline& operator=(const SharedPipeline&) = delete;
  ~SharedPipeline() { running_.dispose(); }

  void feed(Envelope envelope) { inlet().on_next(std::move(envelope)); }

 private:
  using Inlet = flux::Processor<Envelope, Envelope>;

  Inlet inlet() {
    const std::lock_guard lock(mutex_);
    if (running_.disposed()) {
      inlet_.emplace([](Flux<Envelope> same) { return same; });
      running_ = build_(*inlet_) | flux::subscribe([](Envelope done) { done.forward(); });
    }
    return *inlet_;
  }

  Build build_;
  std::mutex mutex_;
  std::optional<Inlet> inlet_;
  flux::Disposable running_;
};

}  // namespace

Mono<Messages> Function::apply(Message input) const {
  if (imperative) {
    return flux::from_callable(
        [this, input = std::move(input)]() mutable { return imperative(std::move(input)); });
  }
  return flux::defer(
             [this, input = std::move(input)]() mutable { return reactive(std::move(input)); }) |
         flux::collect_list();
}

Function supplier(std::function<std::optional<Message>()> poll) {
  return {.imperative = [poll = std::move(poll)](const Message&) { return at_most_one(poll()); },
          .takes_input = false};
}

Function function(std::function<std::optional<Message>(Message)> transform) {
  return {.imperative = [transform = std::move(transform)](Message input) {
    return at_most_one(transform(std::move(input)));
  }};
}

Function consumer(std::function<void(Message)> accept) {
  return {.imperative = [accept = std::move(accept)](Message input) {
    accept(std::move(input));
    return Messages();
  }};
}

Function flux_supplier(Flux<Message> messages) {
  return {.reactive = [messages = std::move(messages)](const Message&) { return messages; },
          .takes_input = false,
          .continuous = true};
}

Function reactive_function(std::function<Flux<Message>(Message)> transform) {
  return {.reactive = std::move(transform)};
}

Function reactive_consumer(std::function<Mono<>(Message)> accept) {
  return reactive_function([accept = std::move(accept)](Message input) -> Flux<Message> {
    return accept(std::move(input)) | flux::filter([](Unit) { return false; }) |
           flux::map([](Unit) { return Message(); });
  });
}

Envelope::~Envelope() {
  if (outcome_) outcome_.error(std::runtime_error("the pipeline dropped the message"));
}

Function flux_function(std::function<Flux<Envelope>(Flux<Envelope>)> pipeline) {
  const auto shared = std::make_shared<SharedPipeline>(std::move(pipeline));
  return reactive_function([shared](Message input) -> Flux<Message> {
    return flux::create_mono<Message>(
        [shared = shared.get(), input = std::move(input)](flux::MonoSink<Message> sink) mutable {
          shared->feed({std::move(input), std::move(sink)});
        });
  });
}

}  // namespace tandem::messaging
