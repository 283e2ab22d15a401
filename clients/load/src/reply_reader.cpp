#include "reply_reader.hpp"

#include <algorithm>
#include <utility>

namespace tandem::load {
namespace {

constexpr unsigned switching_protocols = 101;
constexpr std::uint64_t fnv_offset = 0xcbf29ce484222325;
constexpr std::uint64_t fnv_prime = 0x100000001b3;

Sample start_sample(const http::Head& head) {
  // A header may hold any bytes, and JSON may not.
  std::string type(head.find("Content-Type").value_or(""));
  std::ranges::replace_if(type, [](unsigned char byte) { return byte > 0x7f; }, '?');
  return {head.status, std::move(type), 0, fnv_offset};
}

void extend(Sample& sample, std::string_view bytes) {
  constexpr std::uint64_t hashed = 1 << 20;
  for (const char c : bytes.substr(0, hashed - std::min(sample.length, hashed))) {
    sample.body_hash = (sample.body_hash ^ static_cast<unsigned char>(c)) * fnv_prime;
  }
  sample.length += bytes.size();
}

bool is_event_stream(const http::Head& head) {
  constexpr std::string_view type = "text/event-stream";
  return http::equals_ignoring_case(head.find("Content-Type").value_or("").substr(0, type.size()),
                                    type);
}

}  // namespace

ReplyReader::Progress ReplyReader::read(std::string_view& bytes, const Request& request, Time now) {
  if (stage_ == Stage::none) {
    stage_ = Stage::head;
    first_byte_ = now;
  }
  for (;;) {
    switch (parser_.next(bytes)) {
      case http::Parser::Event::head:
        on_head(request);
        break;
      case http::Parser::Event::body:
        on_body(parser_.body(), request, now);
        break;
      case http::Parser::Event::end:
        if (has_head()) return Progress::whole;
        break;
      case http::Parser::Event::need_more:
        return Progress::partial;
      case http::Parser::Event::error:
        return Progress::broken;
    }
  }
}

void ReplyReader::on_head(const Request& request) {
  const http::Head& head = parser_.head();
  if (parser_.head_changed()) is_stream_ = is_event_stream(head);
  if (head.status < 200 && head.status != switching_protocols) return;

  const Route& route = script_.route(request.route);
  stage_ = Stage::body;
  if (route.is_head) parser_.skip_body();
  expected_ = route.expected_status[head.status];
  tally_.note_head(request, head.status, expected_, first_byte_, 1);
  body_size_ = 0;
  finder_.start(route.expected_text);
  events_ = {};
  last_event_ = never;
  if (tally_.claim_sample(request.route)) [[unlikely]] {
    sample_ = start_sample(head);
    sampled_route_ = request.route;
  }
}

void ReplyReader::on_body(std::string_view bytes, const Request& request, Time now) {
  tally_.note_body(request, bytes.size());
  body_size_ += bytes.size();
  finder_.scan(bytes);
  if (sample_) extend(*sample_, bytes);
  for (unsigned events = is_stream_ ? events_.scan(bytes) : 0; events != 0; --events) {
    tally_.note_event(request, std::exchange(last_event_, now), now);
  }
}

std::uint64_t ReplyReader::unwanted_bytes() const {
  const http::Head& head = parser_.head();
  const bool looks = !finder_.found() || is_stream_ || sample_;
  if (!has_head() || head.framing != http::Framing::length || looks) return 0;
  return head.content_length - body_size_;
}

ReplyReader::Progress ReplyReader::read_end() {
  return parser_.finish() == http::Parser::Event::end ? Progress::whole : Progress::broken;
}

bool ReplyReader::keeps_alive(const Request& request) const {
  const http::Head& head = parser_.head();
  const Route& route = script_.route(request.route);
  if (route.closes || head.status == switching_protocols) return false;
  if (head.framing != http::Framing::until_close) return head.keep_alive;
  // The parser expects a close to end the body, but a reply to HEAD has none.
  const std::string_view connection = head.find("Connection").value_or("keep-alive");
  return route.is_head && head.version == 11 &&
         http::equals_ignoring_case(connection, "keep-alive");
}

ReplyReader::Verdict ReplyReader::finish(const Request& request, std::size_t copies) {
  stage_ = Stage::none;
  if (sample_) tally_.give_sample(sampled_route_, std::exchange(sample_, std::nullopt));
  if (copies != 0) {
    tally_.note_head(request, parser_.head().status, expected_, first_byte_, copies);
    tally_.note_body(request, body_size_ * copies);
  }
  const bool keep_alive = keeps_alive(request);
  if (!expected_) return {Outcome::bad_status, keep_alive};
  return {finder_.found() ? Outcome::ok : Outcome::bad_body, keep_alive};
}

std::string_view ReplyReader::fault() const {
  if (parser_.error() == http::Error::none) return "a connection closed after an interim reply";
  return http::describe(parser_.error());
}

void ReplyReader::reset() {
  if (sample_) tally_.give_sample(sampled_route_, std::nullopt);
  sample_.reset();
  parser_.reset();
  stage_ = Stage::none;
}

}  // namespace tandem::load
