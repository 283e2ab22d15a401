#include "http2_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tandem::load {
namespace {

std::string_view trimmed(std::string_view value) {
  value = value.substr(0, value.find_last_not_of(" \t") + 1);
  return value.substr(std::min(value.find_first_not_of(" \t"), value.size()));
}

}  // namespace

Http2Session::Exchange::Exchange(Http2Session& session)
    : session_(session), checker_(session.context_.builder.mix(), session.context_.recorder) {}

bool Http2Session::Exchange::begin(Request request) {
  const auto [fields, body] = session_.context_.builder.message(request, own_body_);
  if (!session_.multiplexer_.request(*this, fields, !body.empty())) return false;
  Recorder& recorder = session_.context_.recorder;
  recorder.note_sent(request, recorder.times_sending() ? session_.context_.clock.now() : never);
  request_ = request;
  stream_id_ = id();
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
    checker_.set_content_encoding({});
  } else if (name == "content-type" && !std::exchange(has_type_, true)) {
    checker_.set_content_type(trimmed(value));
  } else if (name == "content-encoding") {
    checker_.set_content_encoding(trimmed(value));
  }
  if (request_.user != nullptr && is_pending_ && status_ >= 200)
    request_.user->on_field(name, trimmed(value));
}

void Http2Session::Exchange::on_head(bool /*has_body*/) {
  if (!is_pending_ || status_ / 100 == 1) return;
  if (!has_type_) checker_.set_content_type("");
  session_.owner_.note_answered(session_.now_);
  checker_.on_head(request_, status_, first_byte_);
}

void Http2Session::Exchange::on_data(std::string_view bytes) {
  if (is_pending_) checker_.on_body(bytes, request_, session_.now_);
}

void Http2Session::Exchange::on_end() {
  if (!is_pending_) return;
  request_.sent = std::max(request_.sent, session_.opened_at());
  session_.context_.recorder.settle(request_, checker_.finish(request_), session_.now_);
  session_.is_reused_ = true;
  conclude();
  if (!unsent_body_.empty()) session_.cancel(*this);
}

Http2Session::Exchange::Part Http2Session::Exchange::next_part(std::size_t most) {
  const std::string_view part = unsent_body_.substr(0, most);
  unsent_body_.remove_prefix(part.size());
  return {part, unsent_body_.empty()};
}

void Http2Session::Exchange::on_close(http::Cause cause) {
  session_.spare_.push_back(this);
  if (!is_pending_) return;
  const Time now = session_.context_.clock.now();
  // nghttp2 also calls a request refused that it cannot send, such as one with too large a head.
  if (cause == http::Cause::refused && session_.is_receiving_ && first_byte_ == never)
    return on_refused(now);
  fail(fmt::format("a stream was reset ({})", describe(cause)), now);
}

/// The server has not processed the request. A GOAWAY that lets older streams through is routine,
/// but other refusals could go on for ever.
void Http2Session::Exchange::on_refused(Time now) {
  const std::optional<http::Cause>& goaway = session_.goaway_;
  const std::int32_t last = session_.multiplexer_.peer_last_stream();
  const bool is_routine = last > 0 && last < stream_id_;
  Http2Queue& queue = session_.queue_;
  if (is_routine ? queue.put_back(request_, now) : queue.put_back_refused(request_, now))
    return conclude();
  if (!goaway) return fail("a stream was refused (REFUSED_STREAM) each time it was sent", now);
  fail(fmt::format("a stream was refused by GOAWAY ({}) each time it was sent", describe(*goaway)),
       now);
}

void Http2Session::Exchange::resend_if_safe(Time now) {
  if (!is_pending_ || first_byte_ != never) return;
  if (!is_idempotent(session_.context_.builder.mix(), request_)) return fail(unsafe_to_resend, now);
  if (!std::exchange(request_.was_lost, true) && session_.queue_.put_back(request_, now))
    conclude();
}

void Http2Session::Exchange::fail(std::string_view cause, Time now) {
  session_.owner_.note_failed(now);
  session_.context_.recorder.fail(request_, cause, now);
  conclude();
}

void Http2Session::Exchange::give_up(Outcome outcome, Time now) {
  session_.context_.recorder.settle(request_, outcome, now);
  conclude();
}

void Http2Session::Exchange::abandon() {
  session_.context_.recorder.abandon(request_);
  conclude();
}

void Http2Session::Exchange::conclude() {
  checker_.reset();
  is_pending_ = false;
  --session_.under_way_;
}

Time Http2Session::Exchange::deadline() const {
  return is_pending_ ? request_.due + session_.context_.timeout : never;
}

Http2Session::Http2Session(WorkerContext& context, Connection& owner, Http2Queue& queue)
    : ClientSocket(context, owner),
      context_(context),
      owner_(owner),
      queue_(queue),
      waiting_(queue.ready()),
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
  has_retired_ = !began || context_.builder.mix().route(request.route).closes;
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
  is_receiving_ = true;
  try {
    multiplexer_.receive(bytes);
    is_receiving_ = false;
  } catch (const http::MultiplexError& error) {
    return fail_protocol(error.what(), now);
  }
  if (!multiplexer_.has_peer_settings()) {
    if (bytes.starts_with("HTTP/")) fail_protocol({}, now);
    return;
  }
  const std::size_t limit = multiplexer_.peer_max_streams();
  context_.concurrency = std::clamp<std::size_t>(limit, 1, context_.depth);
  context_.http2_diagnostics.stream_limit =
      std::min(context_.http2_diagnostics.stream_limit, limit);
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
    return fail_protocol(describe(failure), context_.clock.now());
  if (has_retired_ && under_way_ == 0) close();
}

/// Half of the timeout, as for a free connection, but not before connecting has had its own half.
/// One that is to be sent again has all of it.
Time Http2Session::waiting_deadline() const {
  if (waiting_.empty() || has_retired_) return never;
  const Time due = waiting_.front().due;
  if (waiting_.front().was_sent) return due + context_.timeout;
  return std::clamp(connect_deadline(), due + context_.timeout / 2, due + context_.timeout);
}

Time Http2Session::deadline() const {
  Time first =
      state() == State::connecting ? std::min(connect_deadline(), address_deadline()) : never;
  for (const Exchange& exchange : exchanges_) first = std::min(first, exchange.deadline());
  return std::min(first, waiting_deadline());
}

void Http2Session::give_up_first_waiting(Time now) {
  const Request& request = waiting_.front();
  context_.recorder.settle(request, request.was_sent ? Outcome::timeout : Outcome::unsent, now);
  waiting_.pop_front();
}

/// A timeout costs one stream. The connection goes too only if the server has never spoken.
void Http2Session::expire(Time now) {
  while (waiting_deadline() <= now) give_up_first_waiting(now);
  if (address_deadline() <= now) pass_over_address();
  if (state() == State::connecting) {
    if (deadline() <= now) give_up_all(now);
    return;
  }
  for (Exchange& exchange : exchanges_) {
    if (exchange.deadline() > now) continue;
    owner_.note_timed_out();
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

void Http2Session::on_closed_by_server(std::string_view error, Time now) {
  if (is_reused_) {
    for (Exchange& exchange : exchanges_) exchange.resend_if_safe(now);
  }
  if (!error.empty()) return fail_all(error, now);
  if (!goaway_) return fail_all("a connection closed with streams unanswered", now);
  fail_all(fmt::format("a connection closed after GOAWAY ({}) with streams unanswered",
                       describe(*goaway_)),
           now);
}

void Http2Session::fail_protocol(std::string_view how, Time now) {
  if (multiplexer_.has_peer_settings())
    return fail_all(fmt::format("the server broke HTTP/2 ({})", how), now);
  context_.http2_diagnostics.is_not_spoken = true;
  fail_all("the server does not speak HTTP/2", now);
}

/// Those that wait share the fate of a connection that never came about, and otherwise get a new
/// one.
void Http2Session::fail_all(std::string_view cause, Time now) {
  for (Exchange& exchange : exchanges_) {
    if (exchange.is_pending()) exchange.fail(cause, now);
  }
  if (!has_retired_ && !multiplexer_.has_peer_settings()) {
    for (const Request& request : waiting_) context_.recorder.fail(request, cause, now);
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
