#include "http2_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tandem::load {

Http2Session::Exchange::Exchange(Http2Session& session)
    : session_(session), judge_(session.bench_.maker.script(), session.bench_.tally) {}

bool Http2Session::Exchange::begin(const Request& request) {
  const auto [fields, body] = session_.bench_.maker.message(request.route, own_body_);
  if (!session_.multiplexer_.request(*this, fields, !body.empty())) return false;
  request_ = request;
  unsent_body_ = body;
  first_byte_ = never;
  is_pending_ = true;
  ++session_.under_way_;
  return true;
}

void Http2Session::Exchange::on_field(std::string_view name, std::string_view value) {
  if (name == ":status") {
    std::from_chars(value.data(), value.data() + value.size(), status_);
    first_byte_ = std::min(first_byte_, session_.now_);
    has_type_ = false;
  } else if (name == "content-type" && !std::exchange(has_type_, true)) {
    judge_.set_content_type(value);
  }
}

void Http2Session::Exchange::on_head(bool /*has_body*/) {
  if (!is_pending_ || status_ / 100 == 1) return;
  if (!has_type_) judge_.set_content_type("");
  session_.owner_.note_answered(session_.now_);
  judge_.on_head(request_, status_, first_byte_);
}

void Http2Session::Exchange::on_data(std::string_view bytes) {
  if (is_pending_) judge_.on_body(bytes, request_, session_.now_);
}

void Http2Session::Exchange::on_end() {
  if (!is_pending_) return;
  session_.bench_.tally.settle(request_, judge_.finish(request_), session_.now_);
  conclude();
  if (!unsent_body_.empty()) session_.cancel(*this);
}

Http2Session::Exchange::Part Http2Session::Exchange::next_part(std::size_t most) {
  const std::string_view part = unsent_body_.substr(0, most);
  unsent_body_.remove_prefix(part.size());
  return {part, unsent_body_.empty()};
}

/// A refused request has reached the server, so it is an error like any other and not sent again.
void Http2Session::Exchange::on_close(http::Cause cause) {
  session_.spare_.push_back(this);
  if (!is_pending_) return;
  const Time now = session_.bench_.clock.now();
  if (cause != http::Cause::refused || !session_.goaway_)
    return fail(fmt::format("a stream was reset ({})", describe(cause)), now);
  ++session_.bench_.http2_evidence.cut_off_by_goaway;
  fail(fmt::format("a stream was refused by GOAWAY ({})", describe(*session_.goaway_)), now);
}

void Http2Session::Exchange::fail(std::string_view cause, Time now) {
  session_.bench_.tally.fail(request_, cause, now);
  conclude();
}

void Http2Session::Exchange::give_up(Outcome outcome, Time now) {
  session_.bench_.tally.settle(request_, outcome, now);
  conclude();
}

void Http2Session::Exchange::abandon() {
  session_.bench_.tally.abandon(request_);
  conclude();
}

void Http2Session::Exchange::conclude() {
  judge_.reset();
  is_pending_ = false;
  --session_.under_way_;
}

Time Http2Session::Exchange::deadline() const {
  return is_pending_ ? request_.due + session_.bench_.timeout : never;
}

Http2Session::Http2Session(Workbench& bench, Connection& owner, std::deque<Request>& waiting)
    : Link(bench, owner),
      bench_(bench),
      owner_(owner),
      waiting_(waiting),
      multiplexer_(http::Multiplexer::Role::client, *this, {}) {}

/// Until the server has told its limit, one stream is all that it surely takes.
bool Http2Session::can_begin() const {
  if (waiting_.empty() || has_retired_) return false;
  const std::size_t limit = multiplexer_.has_peer_settings() ? multiplexer_.peer_max_streams() : 1;
  return exchanges_.size() - spare_.size() < limit;
}

void Http2Session::begin_next() {
  if (spare_.empty()) spare_.push_back(&exchanges_.emplace_back(*this));
  const Request request = waiting_.front();
  const bool began = spare_.back()->begin(request);
  has_retired_ = !began || bench_.maker.script().route(request.route).closes;
  if (!began) return;
  spare_.pop_back();
  waiting_.pop_front();
}

std::string_view Http2Session::write(std::string& out) {
  // Resets go first, as they free streams.
  if (owes_frames_) multiplexer_.send(out, bytes_per_send);
  // One by one, so that a request that has left the queue is among the bytes.
  while (out.size() < bytes_per_send && can_begin()) {
    begin_next();
    multiplexer_.send(out, bytes_per_send);
  }
  owes_frames_ = out.size() >= bytes_per_send;
  return {};
}

void Http2Session::consume(std::string_view bytes, Time now) {
  now_ = now;
  owes_frames_ = true;
  try {
    multiplexer_.receive(bytes);
  } catch (const http::MultiplexError& error) {
    return fail_protocol(error.what(), now);
  }
  if (!multiplexer_.has_peer_settings()) {
    if (bytes.starts_with("HTTP/")) fail_protocol({}, now);
    return;
  }
  const std::size_t limit = multiplexer_.peer_max_streams();
  bench_.side_by_side = std::clamp<std::size_t>(limit, 1, bench_.depth);
  bench_.http2_evidence.stream_limit = std::min(bench_.http2_evidence.stream_limit, limit);
}

void Http2Session::on_goaway(http::Cause cause) {
  goaway_ = cause;
  has_retired_ = true;
}

void Http2Session::cancel(Exchange& exchange) {
  multiplexer_.reset(exchange, http::Cause::cancel);
  owes_frames_ = true;
}

void Http2Session::review() {
  if (state() == State::closed) return;
  if (const http::Cause failure = multiplexer_.failure(); failure != http::Cause::none)
    return fail_protocol(describe(failure), bench_.clock.now());
  if (has_retired_ && under_way_ == 0) close();
}

/// Half of the timeout, as for a free connection, but not before connecting has had its own half.
Time Http2Session::waiting_deadline() const {
  if (waiting_.empty() || has_retired_) return never;
  const Time due = waiting_.front().due;
  return std::clamp(connect_deadline(), due + bench_.timeout / 2, due + bench_.timeout);
}

Time Http2Session::deadline() const {
  Time first = state() == State::connecting ? connect_deadline() : never;
  for (const Exchange& exchange : exchanges_) first = std::min(first, exchange.deadline());
  return std::min(first, waiting_deadline());
}

void Http2Session::give_up_first_waiting(Time now) {
  bench_.tally.settle(waiting_.front(), Outcome::unsent, now);
  waiting_.pop_front();
}

/// A timeout costs one stream. The connection goes too only if the server has never spoken.
void Http2Session::expire(Time now) {
  while (waiting_deadline() <= now) give_up_first_waiting(now);
  if (state() == State::connecting) {
    if (deadline() <= now) give_up_connecting(now);
    return;
  }
  for (Exchange& exchange : exchanges_) {
    if (exchange.deadline() > now) continue;
    exchange.give_up(Outcome::timeout, now);
    cancel(exchange);
    has_retired_ = has_retired_ || !multiplexer_.has_peer_settings();
  }
}

void Http2Session::abandon() {
  for (Exchange& exchange : exchanges_) {
    if (exchange.is_pending()) exchange.abandon();
  }
}

void Http2Session::on_closed_by_server(Time now) {
  if (!goaway_) return fail_all("a connection closed with streams unanswered", now);
  fail_all(fmt::format("a connection closed after GOAWAY ({}) with streams unanswered",
                       describe(*goaway_)),
           now);
}

void Http2Session::fail_protocol(std::string_view how, Time now) {
  if (multiplexer_.has_peer_settings())
    return fail_all(fmt::format("the server broke HTTP/2 ({})", how), now);
  bench_.http2_evidence.is_not_spoken = true;
  fail_all("the server does not speak HTTP/2", now);
}

/// Those that wait share the fate of a connection that never came about, and otherwise get a new
/// one.
void Http2Session::fail_all(std::string_view cause, Time now) {
  for (Exchange& exchange : exchanges_) {
    if (exchange.is_pending()) exchange.fail(cause, now);
  }
  if (!has_retired_ && !multiplexer_.has_peer_settings()) {
    for (const Request& request : waiting_) bench_.tally.fail(request, cause, now);
    waiting_.clear();
  }
  close();
}

void Http2Session::give_up_all(Time now) {
  for (Exchange& exchange : exchanges_) {
    if (exchange.is_pending()) exchange.give_up(Outcome::unsent, now);
  }
  while (!has_retired_ && !waiting_.empty()) give_up_first_waiting(now);
  close();
}

void Http2Session::close() {
  disconnect();
  has_retired_ = true;
  owes_frames_ = false;
}

}  // namespace tandem::load
