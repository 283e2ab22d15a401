#include "connection.hpp"

#include <algorithm>

#include "tandem/app/session.hpp"

namespace tandem::http2 {
namespace {

/// How far an upload may run ahead of its handler. The streams that a connection may open share
/// 64 MiB, but none gets less than the protocol lets a client assume.
std::uint32_t upload_window(std::uint32_t max_streams) {
  return std::clamp((64U << 20) / max_streams, 64U << 10, 256U << 10);
}

}  // namespace

Connection::Connection(ConnectionManager& manager, loop::StreamPtr stream)
    : manager_(manager),
      spec_(manager.app_.spec()),
      counted_(app::count_in(manager.app_.connections)),
      frames_(http::Multiplexer::Role::server, *this,
              {.max_streams = spec_.max_streams,
               .stream_window = upload_window(spec_.max_streams),
               .waits_for_demand = true}),
      stream_(std::move(stream)) {
  stream_->listen(*this);
}

void Connection::start(Place place, std::string_view input) {
  place_ = place;
  on_read(std::string(http::http2_request_line).append(input), {});
}

http::Multiplexer::Stream* Connection::on_request() {
  while (!free_.empty() && !free_.back()->is_free()) free_.pop_back();
  StreamChannel* channel = nullptr;
  if (!free_.empty()) {
    channel = free_.back().get();
    free_.pop_back();
  } else if (channels_.size() < 2 * std::size_t{spec_.max_streams} + spec_.pool) {
    // A blocking handler outlives the reset of its stream, so the stream limit alone would let one
    // client pile up work without end.
    channel =
        channels_
            .emplace_front(std::make_shared<StreamChannel>(*this, manager_.app_, manager_.loop_))
            .get();
    channel->place = channels_.begin();
  } else {
    return nullptr;
  }
  channel->begin_stream();
  ++open_streams_;
  unfinished_head_ = channel;
  head_began_ = app::TimePoint::max();
  return channel;
}

void Connection::on_stream_closed(const StreamChannel& channel) {
  if (unfinished_head_ == &channel) unfinished_head_ = nullptr;
  if (--open_streams_ == 0) idle_since_ = app::Clock::now();
}

void Connection::retire(StreamChannel& channel) {
  retired_.splice(retired_.end(), channels_, channel.place);
  wake();
}

http::Multiplexer& Connection::frames() {
  wake();
  return frames_;
}

void Connection::report_soon(StreamChannel& channel) {
  to_report_.push_back(channel.shared_from_this());
  wake();
}

void Connection::wake() {
  if (!is_pumping_ && !std::exchange(is_posted_, true)) manager_.loop_.post(*this);
}

void Connection::run() noexcept {
  is_posted_ = false;
  if (phase_ == Phase::closed) {
    manager_.connections_.erase(place_);
  } else {
    pump({});
  }
}

void Connection::on_read(std::string_view bytes, std::error_code error) {
  if (error || bytes.empty()) return close();
  // A client that still sends may not have read everything yet.
  if (phase_ == Phase::lingering) deadline_ = app::Clock::now() + app::Session::linger;
  pump(bytes);
  if (phase_ != Phase::closed) stream_->read();
}

void Connection::on_writable(std::error_code error) {
  if (error) return close();
  if (!stream_->write(outgoing_)) {
    deadline_ = app::Clock::now() + spec_.io_timeout;
    return;
  }
  is_writing_ = false;
  deadline_ = app::TimePoint::max();
  output_.clear();
  pump({});
}

void Connection::pump(std::string_view input) noexcept {
  if (phase_ != Phase::serving) return;
  is_pumping_ = true;
  try {
    if (!input.empty()) frames_.receive(input);
    take_turn();
  } catch (...) {
    close();
  }
  is_pumping_ = false;
  retired_.clear();
}

void Connection::take_turn() {
  constexpr int most_rounds = 16;
  std::size_t written = 0;
  for (int round = 0; round < most_rounds && written < app::Session::bytes_per_turn; ++round) {
    reporting_.swap(to_report_);
    for (const auto& channel : reporting_) channel->report();
    reporting_.clear();
    const std::size_t size = flush();
    written += size;
    if (!to_report_.empty() || (size >= app::Session::high_water && !is_writing_)) continue;
    if (!is_writing_ && frames_.is_over()) linger();
    return;
  }
  is_pumping_ = false;
  wake();
}

std::size_t Connection::flush() {
  if (is_writing_) return 0;
  frames_.send(output_, app::Session::high_water);
  const std::size_t size = output_.size();
  outgoing_ = {output_};
  if (size == 0 || stream_->write(outgoing_)) {
    output_.clear();
  } else {
    is_writing_ = true;
    deadline_ = app::Clock::now() + spec_.io_timeout;
  }
  return size;
}

void Connection::go_away() {
  if (phase_ == Phase::serving && !std::exchange(has_gone_away_, true)) frames().go_away();
}

void Connection::check_deadlines(app::TimePoint now) {
  if (phase_ == Phase::closed) return;
  if (now >= deadline_) return close();
  if (phase_ == Phase::lingering) {
    if (now - idle_since_ >= spec_.io_timeout) close();
    return;
  }
  if (unfinished_head_ != nullptr) {
    // No other frame may come before the rest of it, so the whole connection is stuck.
    head_began_ = std::min(head_began_, now);
    if (now - head_began_ >= spec_.io_timeout) return close();
  }
  for (const auto& channel : channels_) channel->check_deadline(now);
  if (open_streams_ > 0) return;
  for (const auto& channel : std::exchange(free_, {})) channel->close_if_free();
  if (!is_writing_) net::trim(output_);
  if (now - idle_since_ >= spec_.idle_timeout) go_away();
}

/// Closing with input on its way would send a reset, which can overtake the last replies.
void Connection::linger() {
  phase_ = Phase::lingering;
  orphan_channels();
  stream_->finish_writing();
  idle_since_ = app::Clock::now();
  deadline_ = idle_since_ + app::Session::linger;
}

void Connection::orphan_channels() {
  for (const auto& channel : channels_) channel->orphan();
}

void Connection::close() {
  if (std::exchange(phase_, Phase::closed) == Phase::serving) orphan_channels();
  stream_.reset();
  is_pumping_ = false;
  wake();
}

}  // namespace tandem::http2
