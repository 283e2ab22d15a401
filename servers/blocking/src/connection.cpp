#include "tandem/blocking/connection.hpp"

#include <system_error>

namespace tandem::blocking {

using Progress = app::Session::Progress;

bool Connection::serve(Admission admission) noexcept {
  admission_ = admission;
  if (!await_request()) return false;
  try {
    while (session_.keeps_alive() && read_head()) handle();
  } catch (...) {
    session_.cut_short();
  }
  if (session_.meets_http2()) return false;
  try {
    flush();
    if (!session_.keeps_alive()) close_gently();
  } catch (...) {
    return false;
  }
  session_.rest();
  channel_.rest();
  mark_idle(app::Clock::now());
  return session_.keeps_alive();
}

bool Connection::await_request() {
  try {
    input_ = channel_.read(timeout_for(app_.spec().idle_timeout));
  } catch (const std::exception&) {
    return false;
  }
  mark_busy();
  return !input_.empty();
}

bool Connection::read_head() {
  std::optional<app::TimePoint> deadline;
  for (Progress progress{}; (progress = session_.read_head(input_)) != Progress::ready;) {
    if (progress == Progress::failed) {
      if (!session_.meets_http2()) session_.refuse_input();
      return false;
    }
    if (session_.is_idle()) return false;
    if (!deadline) deadline = app::Clock::now() + app_.spec().io_timeout;
    receive(*deadline - app::Clock::now());
  }
  if (!session_.is_repeat()) route_ = &router_.match(session_.request());
  return true;
}

void Connection::handle() {
  is_in_parts_ = false;
  if (!session_.admit(admission_)) {
    send(app::shed_reply());
    return skip_body();
  }
  if (route_->handling != app::Handling::reads_body) skip_body();
  if (route_->handling != app::Handling::instant) flush();

  std::exception_ptr failure;
  try {
    route_->handler(*this);
  } catch (const ExchangeOver&) {
    if (is_broken_ || session_.was_refused()) throw;
  } catch (...) {
    failure = std::current_exception();
  }
  if (!session_.has_started()) {
    send(failure ? app::error_reply(failure) : app::text_reply("", 204));
  } else if (failure) {
    session_.cut_short();
  } else if (is_in_parts_) {
    session_.finish();
  }
  skip_body();
}

void Connection::skip_body() {
  // Once the last reply has been given, the rest of the body is of no use.
  if (session_.has_started() && !session_.keeps_alive()) return;
  while (needs_body(session_.skip_body(input_))) {
  }
}

Bytes Connection::read(std::size_t at_least) {
  std::string body;
  while (needs_body(session_.read_body(input_, body, at_least))) {
  }
  return body;
}

bool Connection::needs_body(Progress progress) {
  if (progress == Progress::ready) return false;
  if (progress == Progress::failed) {
    session_.refuse_input();
    throw ExchangeOver();
  }
  session_.prompt_for_body();
  receive(app_.spec().io_timeout);
  return true;
}

void Connection::receive(app::Duration timeout) {
  flush();
  bool has_timed_out = false;
  try {
    input_ = channel_.read(timeout_for(timeout));
  } catch (const std::system_error& error) {
    has_timed_out = error.code() == std::errc::timed_out;
  }
  if (!input_.empty()) return;
  if (has_timed_out && admission_ == Admission::refused) {
    session_.refuse({503, "the server is overloaded"});
  } else {
    has_timed_out ? session_.refuse_late() : session_.refuse_cut_off();
  }
  throw ExchangeOver();
}

void Connection::send(app::Reply reply) {
  session_.send(std::move(reply));
  while (!session_.produce()) flush();
}

void Connection::start(const app::ReplyHead& head, std::optional<std::uint64_t> length) {
  const bool has_body = session_.start(head, length);
  is_in_parts_ = true;
  if (!has_body) throw ExchangeOver();
}

void Connection::write(Bytes part) {
  if (!is_in_parts_) throw std::logic_error("write comes after start");
  session_.write(std::move(part));
  if (session_.is_full()) flush();
}

void Connection::flush() {
  if (!is_broken_ && session_.has_output()) {
    try {
      channel_.write(session_.take_output(), timeout_for(app_.spec().io_timeout));
    } catch (const std::system_error&) {
      is_broken_ = true;
    }
    session_.output_sent();
  }
  if (is_broken_) throw ExchangeOver();
}

void Connection::close_gently() {
  if (!session_.should_linger() && input_.empty()) return;
  channel_.finish_writing();
  const app::TimePoint deadline = app::Clock::now() + timeout_for(app::Session::linger);
  while (!channel_.read(deadline - app::Clock::now()).empty() && app::Clock::now() < deadline) {
  }
}

app::Duration Connection::timeout_for(app::Duration timeout) const {
  return admission_ == Admission::refused ? app::Duration::zero() : timeout;
}

}  // namespace tandem::blocking
