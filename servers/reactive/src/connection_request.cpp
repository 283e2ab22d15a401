// The handler's side of a connection: its Mono, its Flux of parts, and its reads of the body.

#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/operators/take.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/reactive/connection.hpp"

namespace tandem::reactive {

Flux<Bytes> Exchange::body() {
  return flux::defer([this] { return read(); }) | flux::repeat() |
         flux::take_while([](const Bytes& part) { return !part.empty(); });
}

struct Connection::PartSubscriber {
  void on_subscribe(flux::Subscription subscription) const {
    owner->parts_ = std::move(subscription);
  }
  void on_next(Bytes part) const {
    owner->part_ = std::move(part);
    owner->pump();
  }
  void on_error(flux::Error error) const { owner->end_pipeline(std::move(error)); }
  void on_complete() const { owner->end_pipeline(nullptr); }

  Connection* owner;
};

bool Connection::dispatch() {
  if (route_->handling != app::Handling::instant && session_.has_output()) return flush();
  phase_ = Phase::handler;
  try {
    Mono<Response> result = route_->handler(*this);
    if (result.ready()) return begin(std::move(result).value());
    pipeline_has_ended_ = false;
    pipeline_ = std::move(result) |
                flux::subscribe([this](Response response) { response_ = std::move(response); },
                                [this](flux::Error error) { end_pipeline(std::move(error)); },
                                [this] { end_pipeline(nullptr); });
  } catch (...) {
    if (session_.has_started()) throw;
    end_pipeline(std::current_exception());
  }
  return true;
}

void Connection::end_pipeline(flux::Error error) {
  failure_ = std::move(error);
  pipeline_has_ended_ = true;
  pump();
}

bool Connection::await_response() {
  if (!pipeline_has_ended_) return await_pipeline();
  pipeline_ = {};
  std::optional<Response> response = std::exchange(response_, std::nullopt);
  if (failure_) return begin(app::error_reply(std::exchange(failure_, nullptr)));
  return response ? begin(std::move(*response)) : begin(app::text_reply("", 204));
}

bool Connection::begin(Response&& response) {
  until_sent_ = std::move(response.until_sent);
  if (!response.parts) {
    session_.send(std::move(response.reply));
    phase_ = Phase::whole;
    return send_whole();
  }
  phase_ = Phase::parts;
  if (session_.start(response.reply.head, response.parts->length)) {
    gathers_parts_ = response.parts->gathers;
    pipeline_has_ended_ = part_is_requested_ = false;
    pipeline_ = std::move(response.parts->items) | flux::subscribe_with(PartSubscriber{this});
  }
  return true;
}

bool Connection::send_whole() {
  if (session_.produce()) phase_ = Phase::leftover;
  return true;
}

bool Connection::send_parts() {
  if (part_) {
    const bool flushes = !gathers_parts_ || part_->empty();
    session_.write(*std::exchange(part_, std::nullopt));
    part_is_requested_ = false;
    return !flushes || !session_.has_output() || flush();
  }
  if (pipeline_has_ended_) {
    pipeline_ = {};
    parts_ = {};
    std::exchange(failure_, nullptr) ? session_.cut_short() : session_.finish();
    phase_ = Phase::leftover;
    return true;
  }
  if (std::exchange(part_is_requested_, true)) return await_pipeline();
  parts_.request(1);
  return true;
}

bool Connection::await_pipeline() {
  if (reader_ && !reader_.cancelled()) {
    const Progress progress = session_.read_body(input_, gathered_, wanted_);
    if (progress != Progress::ready) return await_body(progress);
    deadline_ = app::TimePoint::max();
    reader_.success(std::exchange(gathered_, {}));
    return true;
  }
  // With news, the item is already on its way and the handler is not waiting for anything.
  return input_has_ended_ && state_.cancels_at_end_of_input && !has_news_ && give_up();
}

Mono<Bytes> Connection::read(std::size_t at_least) {
  if (phase_ >= Phase::closing) return Mono<Bytes>::error(app::HttpError(400, "the client left"));
  wanted_ = at_least;
  if (session_.read_body(input_, gathered_, wanted_) == Progress::ready) {
    if (!is_pumping_) read_more();
    return Mono<Bytes>::just(std::exchange(gathered_, {}));
  }
  return flux::create_mono<Bytes>([this](flux::MonoSink<Bytes> sink) {
    reader_ = std::move(sink);
    pump();
  });
}

void Connection::stop_pipeline() {
  if (!std::exchange(pipeline_has_ended_, true)) state_.app.counters().cancelled.add();
  std::exchange(pipeline_, {}).dispose();
  parts_ = {};
  reader_ = {};
  response_.reset();
  part_.reset();
}

}  // namespace tandem::reactive
