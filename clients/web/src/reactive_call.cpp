#include "reactive_call.hpp"

#include "tandem/flux/operators/map.hpp"
#include "tandem/loop/secure.hpp"
#include "tandem/loop/waits.hpp"

namespace tandem::web {

flux::Mono<> ReactiveCall::take_permit() {
  if (!origin_.permits) return flux::Mono<>::just({});
  return loop::lease(loop_, *origin_.permits) |
         flux::map([this](wait::Lease permit) { permit_ = std::move(permit); });
}

flux::Mono<> ReactiveCall::connect() {
  link_ = link_ ? nullptr : origin_.take(&loop_);
  if (link_) return flux::Mono<>::just({});
  return loop::connect(loop_, origin_.addresses, origin_.options.connect_timeout) |
         flux::map([this](loop::StreamPtr stream) {
           if (origin_.base.secure) {
             stream = loop::secure(loop_, std::move(stream), origin_.make_tls_engine());
           }
           link_ = std::make_unique<StreamOrigin::Link>();
           link_->transport = std::move(stream);
         });
}

flux::Mono<> ReactiveCall::send_request(bool chunked) {
  link_->transport->listen(*this);
  link_->reader.expect(request_, origin_.options.max_body);
  return send(encode(origin_.options, origin_.base, request_, chunked));
}

flux::Mono<> ReactiveCall::send(std::string bytes) {
  output_ = std::move(bytes);
  outgoing_ = {output_};
  return pursue(Goal::sent);
}

flux::Mono<> ReactiveCall::read_head() { return pursue(Goal::head); }

flux::Mono<> ReactiveCall::read_body(std::size_t at_least) {
  at_least_ = at_least;
  return link_ ? pursue(Goal::body) : flux::Mono<>::just({});
}

flux::Mono<> ReactiveCall::pursue(Goal goal) {
  if (!link_->transport) throw std::logic_error("the response's body was cancelled");
  goal_ = goal;
  if (advance()) return flux::Mono<>::just({});
  return flux::create_mono([this](flux::MonoSink<flux::Unit> sink) {
    sink_ = std::move(sink);
    sink_.on_cancel([this] {
      hang_up();
      sink_ = {};
    });
  });
}

bool ReactiveCall::advance() {
  ResponseReader& reader = link_->reader;
  if (goal_ == Goal::sent) {
    if (link_->transport->write(outgoing_)) return true;
  } else if (goal_ == Goal::head ? reader.read_head(response_)
                                 : reader.read_body(response_.body, at_least_)) {
    if (reader.has_ended()) {
      origin_.give_back(&loop_, std::move(link_));
      permit_.release();
    }
    return true;
  } else {
    link_->transport->read();
  }
  loop_.post_at(*this, loop_.now() + origin_.timeout_of(request_));
  return false;
}

void ReactiveCall::on_read(std::string_view bytes, std::error_code error) {
  if (!error) link_->reader.feed(bytes);
  resume(error);
}

void ReactiveCall::run() noexcept {
  has_timed_out_ = true;
  resume(std::make_error_code(std::errc::timed_out));
}

void ReactiveCall::resume(std::error_code error) {
  loop_.cancel(*this);
  flux::Error failure;
  try {
    if (error) throw std::system_error(error, goal_ == Goal::sent ? "write" : "read");
    if (!advance()) return;
  } catch (...) {
    failure = std::current_exception();
    hang_up();
  }
  failure ? sink_.error(failure) : sink_.success({});
}

void ReactiveCall::hang_up() {
  loop_.cancel(*this);
  if (link_) link_->transport.reset();
}

}  // namespace tandem::web
