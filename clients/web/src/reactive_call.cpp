#include "reactive_call.hpp"

#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/http/writer.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/loop/secure.hpp"
#include "tandem/loop/waits.hpp"

// Settling `sink_` may destroy the call, so each step does that last.
namespace tandem::web {

using flux::Unit;

template <class T, class Next>
void ReactiveCall::await(flux::Disposable& wait, flux::Mono<T> outcome, Next next) {
  if (outcome.ready()) return next(std::move(outcome).value());
  const auto self = shared_from_this();
  wait = std::move(outcome) |
         flux::subscribe(std::move(next), [this](flux::Error error) { give_up(std::move(error)); });
}

template <class Step>
void ReactiveCall::attempt(Step step) {
  flux::Error error;
  try {
    return step();
  } catch (...) {
    error = std::current_exception();
  }
  fail(std::move(error));
}

void ReactiveCall::promise(std::size_t at_least, Sink sink) {
  at_least_ = at_least;
  sink_ = std::move(sink);
  sink_.on_cancel([this] {
    hang_up();
    sink_ = {};
  });
}

void ReactiveCall::start(std::size_t at_least, Sink sink) {
  promise(at_least, std::move(sink));
  if (!sink_) return;
  attempt([this] {
    if (!origin_.permits) return find_connection();
    await(leasing_, loop::lease(loop_, *origin_.permits), [this](wait::Lease permit) {
      permit_ = std::move(permit);
      find_connection();
    });
  });
}

void ReactiveCall::read_body(std::size_t at_least, Sink sink) {
  if (!connection_) return sink.success(this);
  if (!connection_->transport)
    return sink.error(std::logic_error("the response's body was cancelled"));
  promise(at_least, std::move(sink));
  if (sink_) attempt([this] { receive(); });
}

void ReactiveCall::find_connection() {
  connection_ = origin_.take(&loop_, !body_ && http::is_idempotent(request_.method));
  connection_ ? send_request() : connect();
}

void ReactiveCall::connect() {
  await(connecting_, loop::connect(loop_, origin_.addresses, origin_.options.connect_timeout),
        [this](loop::StreamPtr stream) {
          const int socket = stream->descriptor();
          stream = loop::secure(loop_, std::move(stream), origin_.make_tls_engine());
          connection_ = std::make_unique<StreamOrigin::Connection>();
          connection_->transport = std::move(stream);
          connection_->socket = socket;
          send_request();
        });
}

void ReactiveCall::send_request() {
  connection_->transport->listen(*this);
  connection_->reader.expect(request_, origin_.options.max_body, body_.has_value());
  flux::Mono<> sent = send(encode(origin_.options, origin_.base, request_, body_.has_value()));
  if (body_) sent = loop::and_then(std::move(sent), [this](Unit) { return send_chunks(); });
  await(sending_, std::move(sent), [this](Unit) { receive(); });
}

flux::Mono<> ReactiveCall::send_chunks() {
  flux::Mono<> sent = *body_ | flux::concat_map([this](const http::Bytes& part) {
    std::string chunk;
    http::append_chunk(chunk, part.view());
    return send(std::move(chunk));
  }) | flux::then();
  return loop::and_then(std::move(sent),
                        [this](Unit) { return send(std::string(http::last_chunk)); });
}

flux::Mono<> ReactiveCall::send(std::string bytes) {
  output_ = std::move(bytes);
  outgoing_ = {output_};
  if (connection_->transport->write(outgoing_)) return flux::Mono<>::just({});
  set_timeout();
  return flux::create_mono([this](flux::MonoSink<Unit> sink) { written_ = std::move(sink); });
}

void ReactiveCall::on_writable(std::error_code error) {
  loop_.cancel(*this);
  attempt([&] {
    if (error) throw std::system_error(error, "write");
    connection_->transport->write(outgoing_) ? written_.success({}) : set_timeout();
  });
}

void ReactiveCall::receive() {
  ResponseReader& reader = connection_->reader;
  has_head_ = has_head_ || reader.read_head(response_);
  if (!has_head_ || (at_least_ > 0 && !reader.read_body(response_.body, at_least_))) {
    connection_->transport->read();
    return set_timeout();
  }
  if (reader.has_ended()) {
    origin_.give_back(&loop_, std::move(connection_));
    permit_.release();
  }
  sink_.success(this);
}

void ReactiveCall::on_read(std::string_view bytes, std::error_code error) {
  loop_.cancel(*this);
  attempt([&] {
    if (error) throw std::system_error(error, "read");
    connection_->reader.feed(bytes);
    receive();
  });
}

void ReactiveCall::run() noexcept {
  fail(std::make_exception_ptr(
      std::system_error(std::make_error_code(std::errc::timed_out), written_ ? "write" : "read")));
}

void ReactiveCall::fail(flux::Error error) {
  if (connection_) error = connection_->reader.final_error(std::move(error));
  if (error) return give_up(std::move(error));
  hang_up();
  connection_.reset();
  attempt([this] { connect(); });
}

void ReactiveCall::give_up(flux::Error error) {
  hang_up();
  sink_.error(std::move(error));
}

void ReactiveCall::hang_up() {
  loop_.cancel(*this);
  for (const flux::Disposable* wait : {&leasing_, &connecting_, &sending_}) wait->dispose();
  written_ = {};
  if (connection_) connection_->transport.reset();
}

}  // namespace tandem::web
