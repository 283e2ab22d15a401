#include "tandem/app/session.hpp"

#include <algorithm>

#include "tandem/http/writer.hpp"

namespace tandem::app {

using Event = http::Parser::Event;
using http::Framing;

Session::Session(Application& app, SharedBudget budget)
    : app_(app),
      counted_(count_in(budget ? app.streams : app.connections)),
      parser_(http::Parser::Kind::request, {app.spec().max_header, app.spec().max_body}),
      budget_(std::move(budget)) {
  request_.head = &parser_.head();
}

Session::Progress Session::read_head(std::string_view& input) {
  has_started_ = in_request_ = false;
  const Event event = parser_.next(input);
  if (event == Event::need_more) return Progress::need_more;
  if (event == Event::error) return Progress::failed;
  const http::Head& head = parser_.head();
  if (parser_.head_changed()) {
    has_valid_target_ = http::parse_target(head.target, request_.target);
    is_counted_ = request_.target.segments.size() != 1 || request_.target.segments[0] != "stats";
  }
  request_.user = {};
  in_request_ = in_body_ = true;
  owes_continue_ = head.expects_continue && head.framing != Framing::none;
  keep_alive_ = head.keep_alive;
  if (budget_) take_share();
  return has_valid_target_ ? Progress::ready : Progress::failed;
}

void Session::take_share() {
  return_share();
  const http::Head& head = parser_.head();
  if (head.framing == Framing::none) return;
  const std::size_t wanted = head.framing == Framing::length
                                 ? std::min<std::uint64_t>(head.content_length, most_gathered)
                                 : most_gathered;
  if (wanted >= BodyBudget::free_share && budget_->try_take(wanted)) share_ = wanted;
  request_.may_gather = share_ > 0 ? most_gathered : BodyBudget::free_share;
}

void Session::return_share() {
  if (share_ > 0) budget_->give_back(std::exchange(share_, 0));
}

Session::Progress Session::consume_body(std::string_view& input, std::string* body) {
  while (in_body_) {
    const Event event = parser_.next(input);
    if (event == Event::need_more) return Progress::need_more;
    if (event == Event::error) return Progress::failed;
    if (event == Event::end) in_body_ = owes_continue_ = false;
    if (event == Event::body && body != nullptr) *body += parser_.body();
  }
  return Progress::ready;
}

Session::Progress Session::read_body(std::string_view& input, std::string& body,
                                     std::size_t at_least) {
  // Growing by doubling would copy a large body again, and fault twice its pages in.
  const std::size_t with_last_read = std::min(at_least, most_gathered) + 2 * high_water;
  if (in_body_ && at_least > 1 && parser_.head().framing == Framing::length) {
    if (body.empty())
      body.reserve(std::min<std::uint64_t>(parser_.head().content_length, with_last_read));
  } else if (in_body_ && body.size() > most_gathered / 16) {
    body.reserve(with_last_read);  // Chunks tell no length, but this many promise more.
  }
  const Progress progress = consume_body(input, &body);
  return progress == Progress::need_more && body.size() >= at_least ? Progress::ready : progress;
}

Session::Progress Session::skip_body(std::string_view& input) {
  return consume_body(input, nullptr);
}

void Session::prompt_for_body() {
  if (std::exchange(owes_continue_, false)) buffer_ += http::continue_response;
}

bool Session::admit(Admission admission) {
  const bool has_room = admission == Admission::by_request ? !app_.spec().shed || reserve_room()
                                                           : admission == Admission::granted;
  if (!has_room) app_.counters().shed.add();
  return has_room;
}

bool Session::start(const ReplyHead& head, std::optional<std::uint64_t> length) {
  if (has_started_) throw std::logic_error("the reply has already started");
  has_started_ = true;
  const unsigned version = in_request_ ? parser_.head().version : 11;
  const Framing open_ended = version == 11 ? Framing::chunked : Framing::until_close;
  const Framing with_body = length ? Framing::length : open_ended;
  const Framing framing = describes_body(head.status) ? with_body : Framing::none;
  // A client that was never told to continue may or may not send its body.
  if (std::exchange(owes_continue_, false) || framing == Framing::until_close ||
      app_.draining.load(std::memory_order_relaxed)) {
    keep_alive_ = false;
  }
  length_left_ = length.value_or(0);
  http::append_response_head(buffer_, {head.status, head.content_type, head.field_lines, framing,
                                       length_left_, keep_alive_, version});
  framing_ = !in_request_ || has_body(parser_.head(), head.status) ? framing : Framing::none;
  return framing_ != Framing::none;
}

void Session::write(Bytes&& part) {
  constexpr std::size_t worth_not_copying = std::size_t{16} << 10;
  const std::string_view bytes = part.view();
  if (framing_ == Framing::none) return;
  if (framing_ == Framing::chunked) return http::append_chunk(buffer_, bytes);
  if (framing_ == Framing::length) {
    if (bytes.size() > length_left_) throw std::length_error("the body is longer than declared");
    length_left_ -= bytes.size();
  }
  if (bytes.size() < worth_not_copying) {
    buffer_ += bytes;
  } else {
    tail_ = std::move(part);
  }
}

void Session::finish() {
  if (framing_ == Framing::chunked) buffer_ += http::last_chunk;
  if (framing_ == Framing::length && length_left_ != 0) cut_short();
  framing_ = Framing::none;
  if (is_counted_ || !in_request_) {
    if (has_output()) {
      ++unpublished_replies_;
    } else {
      app_.counters().requests.add();  // Its last byte has gone, so no `take_output` may follow.
    }
  }
  slot_.reset();
}

void Session::send(Reply&& reply) {
  if (auto* bytes = std::get_if<Bytes>(&reply.body)) {
    start(reply.head, bytes->size());
    write(std::move(*bytes));
  } else if (auto* produced = std::get_if<Produced>(&reply.body)) {
    start(reply.head, produced->length);
    produced_ = std::move(*produced);
  } else if (auto& direct = std::get<Direct>(reply.body); start(reply.head, direct.source.size())) {
    direct_ = std::move(direct);
    length_left_ = 0;
  }
}

bool Session::produce() {
  while (framing_ == Framing::length && length_left_ > 0 && !is_full()) {
    Bytes part = produced_.part_at(produced_.length - length_left_);
    if (part.empty()) throw std::length_error("the body is shorter than declared");
    write(part.size() > length_left_ ? Bytes::copy(part.view().substr(0, length_left_))
                                     : std::move(part));
  }
  if (is_full()) return false;
  if (produced_.part_at) produced_ = {};
  finish();
  return true;
}

void Session::refuse(const HttpError& error) {
  cut_short();
  was_refused_ = true;
  if (has_started_) return;
  send(text_reply(std::string(error.what()) + '\n', error.status()));
  finish();
}

void Session::refuse_input() {
  const http::Error error = parser_.error();
  if (error == http::Error::none) return refuse({400, "the request has a malformed path"});
  refuse({http::status_for(error), "the request has " + std::string(http::describe(error))});
}

net::Outgoing Session::take_output() {
  // Counted before they are sent, so that a client that has its reply finds it in /stats.
  if (unpublished_replies_ > 0)
    app_.counters().requests.add(std::exchange(unpublished_replies_, 0));
  net::Outgoing outgoing = direct_.source;
  outgoing.first = buffer_;
  if (!tail_.empty()) outgoing.second = tail_.view();
  return outgoing;
}

void Session::output_sent() {
  buffer_.clear();
  if (!has_tail()) return;
  tail_ = {};
  direct_ = {};
}

void Session::rest() {
  net::trim(buffer_);
  return_share();
}

}  // namespace tandem::app
