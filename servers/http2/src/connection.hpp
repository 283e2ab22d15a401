#pragma once

#include <vector>

#include "stream_channel.hpp"
#include "tandem/http2/connection_manager.hpp"

namespace tandem::http2 {

/// One HTTP/2 connection: it moves frames, and assigns streams to channels. Whatever the channels
/// write in one turn of the loop goes out in one write.
class Connection final : loop::Stream::Listener, http::Multiplexer::Owner, flux::Task {
 public:
  using Place = std::list<std::unique_ptr<Connection>>::iterator;

  Connection(ConnectionManager& manager, loop::StreamPtr stream);

  /// It stays at `place` until it has closed, and never leaves from inside a call.
  void start(Place place, std::string_view input);
  void go_away();
  void check_deadlines(app::TimePoint now);

  // For channels.

  /// What is asked of it is sent soon.
  http::Multiplexer& frames();
  void serve(loop::StreamPtr channel) { manager_.serve_(std::move(channel), budget_); }
  /// With this many streams open, channels move bodies in smaller parts, to save memory.
  bool is_crowded() const { return open_streams_ > 128; }
  void report_soon(StreamChannel& channel);
  void keep(StreamChannel& channel) { free_.push_back(channel.shared_from_this()); }
  void retire(StreamChannel& channel);
  void on_head_read() { unfinished_head_ = nullptr; }
  void on_stream_closed(const StreamChannel& channel);

 private:
  enum class Phase : std::uint8_t { serving, lingering, closed };

  http::Multiplexer::Stream* on_request() override;
  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override;
  void run() noexcept override;
  void reject(flux::Error) noexcept override {}

  void pump(std::string_view input) noexcept;
  void take_turn();
  /// Returns the number of bytes that it wrote.
  std::size_t flush();
  void wake();
  void linger();
  void orphan_channels();
  void close();

  ConnectionManager& manager_;
  const spec::ServerSpec& spec_;
  app::Counted counted_;
  Place place_;
  app::SharedBudget budget_ = std::make_shared<app::BodyBudget>();
  StreamChannel::List channels_;
  std::vector<std::shared_ptr<StreamChannel>> free_;  // Some may have been closed since.
  std::vector<std::shared_ptr<StreamChannel>> to_report_;
  std::vector<std::shared_ptr<StreamChannel>> reporting_;
  StreamChannel::List retired_;  // Kept until the calls that retired them have returned.
  http::Multiplexer frames_;

  std::size_t open_streams_ = 0;
  const StreamChannel* unfinished_head_ = nullptr;
  app::TimePoint head_began_;
  app::TimePoint idle_since_ = app::Clock::now();
  app::TimePoint deadline_ = app::TimePoint::max();  // Of a pending write, or of lingering.

  std::string output_;
  net::Outgoing outgoing_;
  loop::StreamPtr stream_;  // After what its pending write points into.
  Phase phase_ = Phase::serving;
  bool is_pumping_ = false;
  bool is_posted_ = false;
  bool is_writing_ = false;
  bool has_gone_away_ = false;
};

}  // namespace tandem::http2
