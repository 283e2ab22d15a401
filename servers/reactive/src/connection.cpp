// The socket's side of a connection: events in, bytes out. connection_request.cpp has the
// handler's.

#include "tandem/reactive/connection.hpp"

namespace tandem::reactive {

void Connection::open(LoopState& state, loop::StreamPtr stream, app::SharedBudget budget) {
  state.connections.push_front(
      std::make_shared<Connection>(state, std::move(stream), std::move(budget)));
  Connection& connection = *state.connections.front();
  connection.place_ = state.connections.begin();
  connection.stream_->listen(connection);
  connection.pump();
}

void Connection::pump() noexcept {
  has_news_ = true;
  if (std::exchange(is_pumping_, true)) return;
  while (std::exchange(has_news_, false)) {
    try {
      while (!is_writing_ && !is_yielding_ && step()) {
      }
    } catch (...) {
      has_news_ = give_up();
    }
  }
  is_pumping_ = false;
  read_more();
}

bool Connection::step() {
  if (phase_ == Phase::closed) return false;
  if (session_.is_full()) return flush();
  switch (phase_) {
    case Phase::head:
      return read_head();
    case Phase::unwanted:
      return skip_body(Phase::dispatch);
    case Phase::dispatch:
      return dispatch();
    case Phase::handler:
      return await_response();
    case Phase::whole:
      return send_whole();
    case Phase::parts:
      return send_parts();
    case Phase::leftover:
      return end_reply();
    default:
      return close_gently();
  }
}

bool Connection::read_head() {
  const Progress progress = session_.read_head(input_);
  if (progress == Progress::failed) {
    if (state_.http2 != nullptr && session_.meets_http2()) return pass_to_http2();
    session_.refuse_input();
    return give_up();
  }
  if (progress == Progress::ready) {
    deadline_ = head_deadline_ = app::TimePoint::max();
    if (!session_.is_repeat()) route_ = &state_.router.match(session_.request());
    if (!session_.admit()) return begin(app::shed_reply());
    phase_ = route_->handling == app::Handling::reads_body ? Phase::dispatch : Phase::unwanted;
    return true;
  }
  if (session_.has_output()) return flush();
  if (input_has_ended_) {
    if (!session_.is_idle()) session_.refuse_cut_off();
    return give_up();
  }
  if (session_.is_idle()) {
    session_.rest();
    set_deadline(state_.app.spec().idle_timeout);
  } else {
    set_deadline(state_.app.spec().io_timeout);
    deadline_ = head_deadline_ = std::min(deadline_, head_deadline_);
  }
  return false;
}

bool Connection::pass_to_http2() {
  state_.http2->adopt(std::move(stream_), input_);
  close();
  return false;
}

bool Connection::skip_body(Phase then) {
  const Progress progress = session_.skip_body(input_);
  if (progress != Progress::ready) return await_body(progress);
  deadline_ = app::TimePoint::max();
  phase_ = then;
  return true;
}

bool Connection::await_body(Progress progress) {
  if (progress == Progress::failed) {
    session_.refuse_input();
    return give_up();
  }
  session_.prompt_for_body();
  if (session_.has_output()) return flush();
  if (input_has_ended_) {
    session_.refuse_cut_off();
    return give_up();
  }
  set_deadline(state_.app.spec().io_timeout);
  return false;
}

bool Connection::end_reply() {
  if (until_sent_ && session_.has_output()) return flush();
  until_sent_.reset();
  return session_.keeps_alive() ? skip_body(Phase::head) : give_up();
}

bool Connection::flush() {
  outgoing_ = session_.take_output();
  sent_this_turn_ += outgoing_.size();
  if (!stream_->write(outgoing_)) {
    is_writing_ = true;
    set_deadline(state_.app.spec().io_timeout);
    return false;
  }
  session_.output_sent();
  // A client that reads as fast as it is written to would otherwise keep the loop to itself.
  if (sent_this_turn_ >= app::Session::bytes_per_turn) {
    is_yielding_ = true;
    state_.loop.post(*this);
  }
  return true;
}

void Connection::on_writable(std::error_code error) {
  if (error) return close();
  if (!stream_->write(outgoing_)) return set_deadline(state_.app.spec().io_timeout);
  session_.output_sent();
  is_writing_ = false;
  sent_this_turn_ = 0;
  deadline_ = app::TimePoint::max();
  pump();
}

/// A read stays pending while a handler works, since that is how a client is seen to leave. It
/// stops at a bound, which is what slows an upload that nobody takes.
void Connection::read_more() {
  if (is_reading_ || input_has_ended_ || phase_ == Phase::closed) return;
  if (input_.size() >= app::Session::high_water) return;
  if (!input_.empty()) {
    backlog_.assign(input_);
    input_ = backlog_;
  } else if (!backlog_.empty()) {
    std::string().swap(backlog_);
  }
  is_reading_ = true;
  stream_->read();
}

void Connection::on_read(std::string_view bytes, std::error_code error) {
  is_reading_ = false;
  if (error) return close();
  input_has_ended_ = bytes.empty();
  sent_this_turn_ = 0;
  if (input_.empty()) {
    input_ = bytes;
  } else {
    input_ = backlog_.assign(input_).append(bytes);
  }
  pump();
}

void Connection::check_deadline(app::TimePoint now) {
  if (now < deadline_) return;
  const bool is_idle = phase_ == Phase::head && session_.is_idle();
  if (is_writing_ || is_idle || phase_ == Phase::lingering) return close();
  deadline_ = app::TimePoint::max();
  session_.refuse_late();
  give_up();
  pump();
}

void Connection::close_if_idle() {
  if (phase_ == Phase::head && session_.is_idle()) stream_->finish_reading();
}

bool Connection::give_up() {
  if (phase_ == Phase::closed) return false;
  phase_ = Phase::closing;
  stop_pipeline();
  return true;
}

bool Connection::close_gently() {
  if (session_.has_output()) return flush();
  if (phase_ == Phase::closing && !input_has_ended_ &&
      (session_.should_linger() || !input_.empty())) {
    phase_ = Phase::lingering;
    stream_->finish_writing();
    set_deadline(app::Session::linger);
  }
  input_ = {};
  if (phase_ == Phase::closing || input_has_ended_) close();
  return false;
}

void Connection::close() {
  phase_ = Phase::closed;
  deadline_ = app::TimePoint::max();
  input_ = {};
  stream_.reset();
  stop_pipeline();
  until_sent_.reset();
  // It is destroyed from a task, since callers up the stack still use it.
  if (!std::exchange(is_yielding_, true)) state_.loop.post(*this);
}

void Connection::run() noexcept {
  if (phase_ == Phase::closed) {
    state_.connections.erase(place_);
    return;
  }
  is_yielding_ = false;
  sent_this_turn_ = 0;
  pump();
}

}  // namespace tandem::reactive
