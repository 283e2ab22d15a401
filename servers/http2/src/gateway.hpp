#pragma once

#include <vector>

#include "lane.hpp"
#include "tandem/http2/hub.hpp"

namespace tandem::http2 {

/// One HTTP/2 connection: it moves frames, and deals streams out to lanes. Whatever the lanes write
/// in one turn of the loop goes out in one write.
class Gateway final : loop::Stream::Listener, http::Multiplexer::Owner, flux::Task {
 public:
  using Place = std::list<std::unique_ptr<Gateway>>::iterator;

  Gateway(Hub& hub, loop::StreamPtr stream);
  ~Gateway();

  /// It stays at `place` until it has closed, and never leaves from inside a call.
  void start(Place place, std::string_view input);
  void go_away();
  void check_deadlines(app::TimePoint now);

  // For lanes.

  /// What is asked of it is sent soon.
  http::Multiplexer& frames();
  void serve(loop::StreamPtr lane) { hub_.serve_(std::move(lane), {budget_}); }
  /// With this many streams open, lanes move bodies in smaller parts, to save memory.
  bool is_crowded() const { return open_streams_ > 128; }
  void report_soon(Lane& lane);
  void keep(Lane& lane) { free_.push_back(lane.shared_from_this()); }
  void retire(Lane& lane);
  void on_head_read() { unfinished_head_ = nullptr; }
  void on_stream_closed(const Lane& lane);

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
  void orphan_lanes();
  void close();

  Hub& hub_;
  const spec::ServerSpec& spec_;
  Place place_;
  std::shared_ptr<app::BodyBudget> budget_ = std::make_shared<app::BodyBudget>();
  Lane::List lanes_;
  std::vector<std::shared_ptr<Lane>> free_;  // Some may have been closed since.
  std::vector<std::shared_ptr<Lane>> to_report_;
  std::vector<std::shared_ptr<Lane>> reporting_;
  Lane::List retired_;  // Kept until the calls that retired them have returned.
  http::Multiplexer frames_;

  std::size_t open_streams_ = 0;
  const Lane* unfinished_head_ = nullptr;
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
