#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dialer.hpp"
#include "poller.hpp"
#include "reply_reader.hpp"
#include "script.hpp"
#include "tally.hpp"

namespace tandem::load {

struct Http2Evidence {
  std::size_t stream_limit = SIZE_MAX;  ///< The lowest that the server has set.
  bool is_not_spoken = false;

  Http2Evidence& operator+=(const Http2Evidence& other) {
    stream_limit = std::min(stream_limit, other.stream_limit);
    is_not_spoken = is_not_spoken || other.is_not_spoken;
    return *this;
  }
};

/// The cause for a request that is not sent again, because the server may have acted on it.
inline constexpr std::string_view unsafe_to_resend =
    "a reused connection closed without a reply to a request that is not safe to send twice";

/// What the connections of one thread share, so that an idle one holds next to nothing.
struct Workbench {
  const Clock& clock;
  Window window;
  Duration timeout;
  std::size_t depth;  ///< Requests that one connection may have under way.
  bool http2;
  Poller& poller;
  Dialer dialer;
  RequestMaker maker;
  Tally tally;
  std::vector<std::unique_ptr<ReplyReader>> spare_readers;
  std::vector<char> input = std::vector<char>(std::size_t{256} << 10);
  std::string output;

  std::uint64_t opened = 0;
  std::uint64_t stray_replies = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t sent_bytes = 0;

  /// Of `depth`, how many the server works on at once: for HTTP/2, as it last said.
  std::size_t side_by_side = http2 ? depth : 1;
  Http2Evidence http2_evidence;
  /// When the connections' deadlines are next looked at. One that is near must bring it forward.
  Time next_sweep{};
};

/// One of the load's connections, which is opened whenever it has something to send. It gives each
/// request that is submitted exactly one outcome, even if it has to send it again.
class Connection {
 public:
  explicit Connection(Workbench& bench) : bench_(bench) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// Queues requests that fell due at `due`. There must be room.
  virtual void submit(Time due, std::size_t requests) = 0;
  /// Sends what is queued, as far as the transport takes it. Requests may fail in this call.
  virtual void flush() = 0;
  /// Handles the poller's events. Returns the time of the last thing that happened.
  virtual Time on_ready(std::uint32_t events, Time now) = 0;
  /// When `expire` next has something to do; `never` without a request.
  virtual Time deadline() const = 0;
  virtual void expire(Time now) = 0;
  virtual void abandon() = 0;
  virtual void allow(Allowance allowance) = 0;
  virtual bool is_open() const = 0;

  std::size_t under_way() const { return under_way_; }
  std::size_t room() const { return bench_.depth - under_way_; }
  bool has_room() const { return room() != 0; }
  /// Whether one more request would wait behind no other.
  bool is_free() const { return under_way_ < bench_.side_by_side; }
  bool answered() const { return answered_; }
  bool starved() const { return asked_ && !answered_ && !failed_; }

  void note_asked() { asked_ = asked_ || bench_.clock.now() < bench_.window.end; }
  void note_answered(Time now) { answered_ = answered_ || now < bench_.window.end; }
  /// A server that fails a request has not left it waiting, unless a later one times out.
  void note_failed(Time now) { failed_ = failed_ || now < bench_.window.end; }
  void note_timed_out() { failed_ = false; }

  /// The pacer's own note: how often this connection stands in its list of those not in use.
  std::uint32_t listed = 0;

 protected:
  Workbench& bench() const { return bench_; }
  void add_under_way(std::size_t requests) { under_way_ += requests; }
  void remove_under_way(std::size_t requests) { under_way_ -= requests; }

 private:
  bool asked_ = false;  ///< In the window or before it, as are the next two.
  bool answered_ = false;
  bool failed_ = false;
  Workbench& bench_;
  std::size_t under_way_ = 0;
};

std::unique_ptr<Connection> make_http1_connection(Workbench& bench);
std::unique_ptr<Connection> make_http2_connection(Workbench& bench);

inline std::unique_ptr<Connection> make_connection(Workbench& bench) {
  return bench.http2 ? make_http2_connection(bench) : make_http1_connection(bench);
}

}  // namespace tandem::load
