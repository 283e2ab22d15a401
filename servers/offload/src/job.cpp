#include "job.hpp"

#include "tandem/app/session.hpp"
#include "tandem/flux/block.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/hooks.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/sources/from.hpp"

namespace tandem::offload {

Job::Job(app::WorkerPool& workers, reactive::Exchange& exchange, Input input,
         flux::MonoSink<reactive::Response> sink)
    : workers_(workers),
      exchange_(exchange),
      loop_(exchange.loop()),
      pin_(exchange.pin()),
      input_(std::move(input)),
      sink_(std::move(sink)) {}

void Job::post() {
  self_ = shared_from_this();
  sink_.on_cancel([this] {
    // Later, since the pipeline that is being cancelled may go with this job.
    if (workers_.threads->cancel(*this)) loop_.run_soon([this] { self_.reset(); });
  });
  workers_.threads->post(*this);
}

void Job::run() noexcept {
  const app::WorkerTurn turn(workers_.app.counters(), input_.queued_at);
  call_handler();
  if (workers_.app.spec().blocking_io) {
    loop_.run_soon([this] { conclude(); });
    await_release();
  }
  input_.place.release();
  loop_.run_soon([this] {
    conclude();
    self_.reset();
  });
}

void Job::reject(flux::Error error) noexcept {
  sink_.error(std::move(error));
  self_.reset();
}

void Job::call_handler() {
  try {
    input_.handler(*this);
  } catch (const blocking::ExchangeOver&) {
    return;
  } catch (...) {
    failure_ = std::current_exception();
  }
}

Bytes Job::read(std::size_t at_least) {
  std::string gathered;
  if (std::optional<Bytes> first = std::exchange(input_.body, std::nullopt)) {
    if (first->size() >= at_least || first->size() < request().may_gather) return std::move(*first);
    gathered = first->view();
  }
  if (is_in_parts_) flush();
  try {
    const std::size_t more = at_least - gathered.size();
    Bytes part = *(flux::defer([this, more] { return exchange_.read(more); }) |
                   flux::subscribe_on(loop_) | flux::block());
    return gathered.empty() ? std::move(part) : Bytes(std::move(gathered.append(part.view())));
  } catch (const std::exception&) {
    throw blocking::ExchangeOver();  // The connection answers for a bad body itself.
  }
}

void Job::send(app::Reply reply) {
  if (reply_) throw std::logic_error("the reply has already started");
  reply_ = std::move(reply);
}

void Job::start(const app::ReplyHead& head, std::optional<std::uint64_t> length) {
  send({head});
  length_ = length;
  is_in_parts_ = true;
  if (!app::has_body(*request().head, head.status)) throw blocking::ExchangeOver();
}

void Job::write(Bytes part) {
  if (!is_in_parts_) throw std::logic_error("write comes after start");
  batch_bytes_ += part.size();
  if (!part.empty()) batch_.push_back(std::move(part));
  if (batch_bytes_ >= app::Session::high_water) flush();
}

void Job::flush() {
  if (!is_in_parts_) return;
  // One batch may be on its way while the handler makes the next.
  if (!await_parts_taken()) throw blocking::ExchangeOver();
  send_batch();
}

void Job::send_batch() {
  batch_.emplace_back();  // An empty part flushes.
  batch_bytes_ = 0;
  {
    const std::lock_guard lock(mutex_);
    batch_is_out_ = true;
  }
  loop_.run_soon(
      [this, parts = std::exchange(batch_, {})]() mutable { forward(std::move(parts)); });
}

bool Job::await_parts_taken() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !batch_is_out_ || is_released_; });
  return !is_released_;
}

void Job::await_release() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_released_; });
}

void Job::forward(Batch parts) {
  unsent_.push_back(std::move(parts));
  if (!sink_) return feed_subscriber();
  const auto subscribed = [self = shared_from_this()](flux::FluxSink<Batch> subscriber) {
    self->subscriber_ = std::move(subscriber);
    self->feed_subscriber();
  };
  // Each batch that the worker waits for ends with its only empty part.
  const auto taken = [self = shared_from_this()](const Bytes& part) {
    if (!part.empty()) return;
    const std::lock_guard lock(self->mutex_);
    self->batch_is_out_ = false;
    self->changed_.notify_one();
  };
  flux::Flux<Bytes> items =
      flux::create<Batch>(subscribed) |
      flux::concat_map([](Batch batch) { return flux::from(std::move(batch)); }) |
      flux::do_on_next(taken);
  respond({reply_->head, {std::move(items), length_, true}});
}

void Job::feed_subscriber() {
  if (!subscriber_) return;
  const flux::FluxSink<Batch> subscriber = *subscriber_;
  for (Batch& batch : std::exchange(unsent_, {})) subscriber.next(std::move(batch));
  if (has_concluded_) failure_ ? subscriber.error(failure_) : subscriber.complete();
}

void Job::conclude() {
  if (std::exchange(has_concluded_, true)) return;
  if (is_in_parts_) return forward(std::move(batch_));
  if (reply_) return respond(std::move(*reply_));
  respond(failure_ ? app::error_reply(failure_) : app::text_reply("", 204));
}

void Job::respond(reactive::Response response) {
  if (is_in_parts_ || workers_.app.spec().blocking_io) {
    response.until_sent = {this, [self = shared_from_this()](void*) {
                             self->subscriber_.reset();
                             const std::lock_guard lock(self->mutex_);
                             self->is_released_ = true;
                             self->changed_.notify_one();
                           }};
  }
  sink_.success(std::move(response));
}

}  // namespace tandem::offload
