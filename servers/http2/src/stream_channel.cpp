#include "stream_channel.hpp"

#include <algorithm>
#include <array>

#include "connection.hpp"

namespace tandem::http2 {
namespace {

constexpr std::size_t small_part = std::size_t{16} << 10;
constexpr std::size_t large_part = std::size_t{64} << 10;

}  // namespace

bool StreamChannel::is_free() const {
  return id() == 0 && owes_read_ && input_.empty() && is_kept_ && !is_finished_ && !error_;
}

void StreamChannel::begin_stream() {
  reply_ = Reply::awaited;
  request_has_ended_ = false;
  stalled_since_ = app::TimePoint::max();
}

void StreamChannel::on_field(std::string_view name, std::string_view value) {
  request_.add_field(name, value);
}

void StreamChannel::on_head(bool has_body) {
  connection_->on_head_read();
  request_.append_head(input_, has_body);
  report_soon();
}

void StreamChannel::on_data(std::string_view bytes) {
  if (is_finished_) return;
  input_ += bytes;
  data_in_input_ += bytes.size();
  report_soon();
}

void StreamChannel::on_end() {
  request_has_ended_ = true;
  if (is_finished_) return;
  request_.frame_data(input_, std::exchange(data_in_input_, 0));
  request_.append_end(input_);
  report_soon();
}

void StreamChannel::read() {
  given_.clear();
  if (request_has_ended_) net::trim(given_);
  owes_read_ = true;
  if (!input_.empty() || is_finished_ || error_) report_soon();
  settle();
}

void StreamChannel::give_input() {
  owes_read_ = false;
  if (error_ || is_finished_) return listener_->on_read({}, error_);
  const std::size_t data =
      connection_->is_crowded() ? std::min(data_in_input_, small_part) : data_in_input_;
  data_in_input_ -= data;
  if (data_in_input_ == 0) {
    given_.swap(input_);
  } else {
    given_.assign(input_, 0, input_.size() - data_in_input_);
    input_.erase(0, given_.size());
  }
  if (data > 0) {
    request_.frame_data(given_, data);
    connection_->frames().consume(*this, data);
  }
  listener_->on_read(given_, {});
}

bool StreamChannel::write(net::Outgoing& outgoing) {
  const std::size_t most_unsent = !error_ && connection_->is_crowded() ? small_part : large_part;
  if (!error_ && unsent().size() < most_unsent) {
    body_.erase(0, std::exchange(body_sent_, 0));
    std::array<char, small_part> room;
    try {
      while (!outgoing.empty() && body_.size() < most_unsent) take_reply(net::take(outgoing, room));
    } catch (const std::exception&) {
      reset(http::Cause::internal);
    }
  }
  if (outgoing.empty() && !error_) return true;
  owes_write_ = true;
  if (error_) report_soon();
  return false;
}

void StreamChannel::take_reply(std::string_view bytes) {
  using Event = http::Parser::Event;
  const bool was_dry = reply_ == Reply::flowing && unsent().empty();
  for (Event event{}; (event = parser_.next(bytes)) != Event::need_more;) {
    if (event == Event::error) throw std::runtime_error("the reply is malformed");
    if (event == Event::head) begin_reply();
    if (event == Event::body) body_ += parser_.body();
    if (event == Event::end && reply_ == Reply::flowing) reply_ = Reply::whole;
  }
  if (was_dry) connection_->frames().resume(*this);
}

void StreamChannel::begin_reply() {
  const http::Head& head = parser_.head();
  if (head.status < 200) return connection_->frames().inform(*this, fields_.of(parser_));
  if (request_.is_head_request()) parser_.skip_body();
  connection_->frames().respond(*this, fields_.of(parser_), !parser_.body_complete());
  is_kept_ = head.keep_alive;
  reply_ = Reply::flowing;
}

StreamChannel::Part StreamChannel::next_part(std::size_t most) {
  const std::string_view part = unsent().substr(0, most);
  body_sent_ += part.size();
  stalled_since_ = app::TimePoint::max();
  if (owes_write_) report_soon();
  if (part.empty() && is_finished_ && reply_ == Reply::flowing) reset(http::Cause::internal);
  return {part, unsent().empty() && reply_ == Reply::whole};
}

void StreamChannel::on_sent() {
  reply_ = Reply::sent;
  if (is_finished_ && !request_has_ended_) reset(http::Cause::none);
}

void StreamChannel::on_close(http::Cause) {
  connection_->on_stream_closed(*this);
  if (reply_ != Reply::sent || !request_has_ended_) fail(std::errc::connection_reset);
  body_.clear();
  body_sent_ = 0;
  if (error_) input_.clear();
  net::trim(body_);
  net::trim(input_);
  settle();
}

void StreamChannel::finish_writing() {
  if (std::exchange(is_finished_, true)) return;
  if (owes_read_) report_soon();
  if (connection_ == nullptr || id() == 0) return;
  if (reply_ == Reply::awaited) reset(http::Cause::internal);
  // A reply that was cut short is reset once what there is of it has gone.
  if (reply_ == Reply::flowing) connection_->frames().resume(*this);
  // RFC 9113, section 8.1: this stops an upload, and leaves the reply valid.
  if (reply_ == Reply::sent) reset(http::Cause::none);
}

void StreamChannel::close() {
  const std::shared_ptr<StreamChannel> self = std::move(held_by_user_);
  listener_ = nullptr;
  owes_read_ = owes_write_ = false;
  finish_writing();
  settle();
}

void StreamChannel::settle() {
  if (connection_ == nullptr || id() != 0) return;
  if (is_free()) return connection_->keep(*this);
  if (!held_by_user_) std::exchange(connection_, nullptr)->retire(*this);
}

void StreamChannel::check_deadline(app::TimePoint now) {
  if (id() == 0 || (unsent().empty() && reply_ != Reply::whole)) return;
  stalled_since_ = std::min(stalled_since_, now);
  if (now - stalled_since_ >= spec_.io_timeout) reset(http::Cause::cancel);
}

void StreamChannel::close_if_free() {
  if (is_free()) finish_writing();
}

void StreamChannel::orphan() {
  connection_ = nullptr;
  report_is_coming_ = false;
  fail(std::errc::connection_reset);
}

void StreamChannel::reset(http::Cause cause) {
  if (error_) return;
  connection_->frames().reset(*this, cause);
  fail(std::errc::connection_aborted);
}

void StreamChannel::fail(std::errc error) {
  error_ = std::make_error_code(error);
  if (held_by_user_) report_soon();
}

void StreamChannel::report_soon() {
  if (std::exchange(report_is_coming_, true)) return;
  if (connection_ != nullptr) return connection_->report_soon(*this);
  loop_.run_soon([self = shared_from_this()] { self->report(); });
}

void StreamChannel::report() {
  if (std::exchange(is_new_, false) && !error_) {
    held_by_user_ = shared_from_this();
    connection_->serve(loop::StreamPtr(this));
  }
  report_is_coming_ = false;
  const bool has_input = !input_.empty() || is_finished_ || error_;
  if (listener_ != nullptr && owes_read_ && has_input) give_input();
  if (listener_ != nullptr && (std::exchange(owes_write_, false) || error_)) {
    listener_->on_writable(error_);
  }
}

}  // namespace tandem::http2
