#include "tandem/http/parser.hpp"

#include <algorithm>
#include <utility>

#include "head_parser.hpp"

namespace tandem::http {
namespace {

/// Whether the first bytes can start such a message. Another protocol may never send the empty
/// line that ends a head, and would otherwise be found out only by a timeout.
bool can_start(Parser::Kind kind, std::string_view bytes) {
  if (kind == Parser::Kind::request) return is_token(bytes.substr(0, 1));
  return equals_ignoring_case(bytes.substr(0, 5),
                              std::string_view("HTTP/").substr(0, bytes.size()));
}

}  // namespace

Parser::Event Parser::advance(std::string_view& input) {
  if (state_ == State::failed) return Event::error;
  if (input.empty()) return Event::need_more;
  switch (state_) {
    case State::idle:
      return start_head(input);
    case State::head:
      return gather_head(input);
    case State::chunked:
      return next_chunk(input);
    case State::sized: {
      const std::string_view bytes = input.substr(0, head_.content_length - body_size_);
      input.remove_prefix(bytes.size());
      if (body_size_ + bytes.size() == head_.content_length) state_ = State::complete;
      return deliver(bytes);
    }
    default:
      return deliver(std::exchange(input, input.substr(input.size())));
  }
}

Parser::Event Parser::start_head(std::string_view& input) {
  if (head_is_parsed_ && input.starts_with({raw_head_.data(), raw_head_.size()})) {
    input.remove_prefix(raw_head_.size());
    head_changed_ = false;
    return begin_body();
  }
  if (kind_ == Kind::request) {  // RFC 9112, section 2.2: empty lines may precede a request.
    input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
    if (input.empty()) return Event::need_more;
  }
  head_is_parsed_ = false;
  raw_head_.clear();
  state_ = State::head;
  return gather_head(input);
}

Parser::Event Parser::gather_head(std::string_view& input) {
  while (!input.empty()) {
    const std::size_t room = limits_.head - raw_head_.size();
    if (room == 0) return fail(Error::head_too_large);
    const std::size_t line_end = input.substr(0, room).find('\n');
    const std::string_view part = input.substr(0, line_end == input.npos ? room : line_end + 1);
    const bool is_start = raw_head_.size() < 5;
    raw_head_.insert(raw_head_.end(), part.begin(), part.end());
    input.remove_prefix(part.size());
    const std::string_view raw(raw_head_.data(), raw_head_.size());
    if (is_start && !can_start(kind_, raw)) return fail(Error::bad_start_line);
    if (line_end == input.npos) continue;
    if (kind_ == Kind::request && !raw.ends_with("\r\n")) return fail(Error::bad_line_ending);
    if (!raw.ends_with("\n\r\n") && !raw.ends_with("\n\n")) continue;

    const Error error = kind_ == Kind::request ? parse_request_head(raw_head_, head_)
                                               : parse_response_head(raw_head_, head_);
    if (error != Error::none) return fail(error);
    if (head_.content_length > limits_.body) return fail(Error::body_too_large);
    head_is_parsed_ = head_changed_ = true;
    return begin_body();
  }
  return Event::need_more;
}

Parser::Event Parser::begin_body() {
  body_size_ = 0;
  switch (head_.framing) {
    case Framing::none:
      state_ = State::complete;
      break;
    case Framing::length:
      state_ = State::sized;
      break;
    case Framing::chunked:
      state_ = State::chunked;
      chunks_ = ChunkDecoder(kind_ == Kind::response);
      break;
    case Framing::until_close:
      state_ = State::until_close;
      break;
  }
  return Event::head;
}

Parser::Event Parser::next_chunk(std::string_view& input) {
  std::string_view bytes;
  switch (chunks_.next(input, bytes)) {
    case ChunkDecoder::Result::need_more:
      return Event::need_more;
    case ChunkDecoder::Result::data:
      return deliver(bytes);
    case ChunkDecoder::Result::end:
      state_ = State::idle;
      return Event::end;
    default:
      return fail(Error::bad_chunk);
  }
}

Parser::Event Parser::deliver(std::string_view bytes) {
  body_size_ += bytes.size();
  if (body_size_ > limits_.body) return fail(Error::body_too_large);
  body_ = bytes;
  return Event::body;
}

Parser::Event Parser::finish() {
  switch (state_) {
    case State::idle:
      return Event::need_more;
    case State::until_close:
    case State::complete:
      state_ = State::idle;
      return Event::end;
    case State::head:
      return fail(Error::cut_off_head);
    case State::failed:
      return Event::error;
    default:
      return fail(Error::cut_off_body);
  }
}

Parser::Event Parser::fail(Error error) {
  error_ = error;
  state_ = State::failed;
  return Event::error;
}

}  // namespace tandem::http
