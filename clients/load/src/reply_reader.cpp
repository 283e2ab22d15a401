#include "reply_reader.hpp"

#include "users/user.hpp"

namespace tandem::load {
namespace {

constexpr unsigned switching_protocols = 101;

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
        checker_.on_body(parser_.body(), request, now);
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
  if (parser_.head_changed()) {
    checker_.set_content_type(head.find("Content-Type").value_or(""));
    knows_coding_ = false;
  }
  if (head.status < 200 && head.status != switching_protocols) return;
  stage_ = Stage::body;
  if (is_head(mix_, request)) parser_.skip_body();
  if (request.user != nullptr) {
    for (const auto& [name, value] : head.fields) request.user->on_field(name, value);
  }
  checker_.on_head(request, head.status, first_byte_);
  if (checker_.reads_text() && !std::exchange(knows_coding_, true))
    checker_.set_content_encoding(head.find("Content-Encoding").value_or(""));
}

std::uint64_t ReplyReader::unwanted_bytes() const {
  const http::Head& head = parser_.head();
  if (!has_head() || head.framing != http::Framing::length || checker_.looks_at_body()) return 0;
  return head.content_length - checker_.body_size();
}

ReplyReader::Progress ReplyReader::read_end() {
  return parser_.finish() == http::Parser::Event::end ? Progress::whole : Progress::broken;
}

bool ReplyReader::keeps_alive(const Request& request) const {
  const http::Head& head = parser_.head();
  const Route& route = mix_.route(request.route);
  if (route.closes || head.status == switching_protocols) return false;
  if (head.framing != http::Framing::until_close) return head.keep_alive;
  // The parser expects a close to end the body, but a reply to HEAD has none.
  const std::string_view connection = head.find("Connection").value_or("keep-alive");
  return is_head(mix_, request) && head.version == 11 &&
         http::equals_ignoring_case(connection, "keep-alive");
}

ReplyReader::Verdict ReplyReader::finish(const Request& request, std::size_t copies) {
  stage_ = Stage::none;
  return {checker_.finish(request, copies), keeps_alive(request)};
}

std::string_view ReplyReader::fault() const {
  if (parser_.error() == http::Error::none) return "a connection closed after an interim reply";
  return http::describe(parser_.error());
}

void ReplyReader::reset() {
  checker_.reset();
  parser_.reset();
  stage_ = Stage::none;
}

}  // namespace tandem::load
