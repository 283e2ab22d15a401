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
#include "recorder.hpp"
#include "reply_reader.hpp"
#include "request_mix.hpp"
#include "users/user.hpp"

namespace tandem::load {

struct Http2Diagnostics {
  std::size_t stream_limit = SIZE_MAX;  ///< The lowest that the server has set.
  bool is_not_spoken = false;

  void merge(const Http2Diagnostics& other) {
    stream_limit = std::min(stream_limit, other.stream_limit);
    is_not_spoken = is_not_spoken || other.is_not_spoken;
  }
};

/// The cause for a request that is not sent again, because the server may have acted on it.
inline constexpr std::string_view unsafe_to_resend =
    "a reused connection closed without a reply to a request that is not safe to send twice";

/// What the connections of one thread share, so that an idle one holds next to nothing.
struct WorkerContext {
  const Clock& clock;
  Window window;
  Duration timeout;
  std::size_t depth;  ///< Requests that one connection may have under way.
  bool http2;
  Poller& poller;
  Dialer dialer;
  RequestBuilder builder;
  Recorder recorder;
  std::unique_ptr<UserContext> users;  ///< Null where the clients keep nothing.
  std::vector<std::unique_ptr<ReplyReader>> spare_readers;
  std::vector<char> input = std::vector<char>(std::size_t{256} << 10);
  std::string output;

  std::uint64_t opened = 0;
  std::uint64_t stray_replies = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t sent_bytes = 0;

  /// Of `depth`, how many the server works on at once: for HTTP/2, as it last said.
  std::size_t concurrency = http2 ? depth : 1;
  Http2Diagnostics http2_diagnostics;
  /// When the connections' deadlines are next looked at. One that is near must bring it forward.
  Time next_sweep{};
};

/// One of the load's connections, which is opened whenever it has something to send. It gives each
/// request that is submitted exactly one outcome, even if it has to send it again.
class Connection {
 public:
  explicit Connection(WorkerContext& context) : context_(context) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  /// Queues requests that fell due at `due`. There must be room.
  virtual void submit(Time due, std::size_t requests) = 0;
  /// The same for one request of a user.
  virtual void submit(const Request& request) = 0;
  /// Sends what is queued, as far as the transport takes it. Requests may fail in this call.
  virtual void flush() = 0;
  /// Handles the poller's events. Returns the time of the last thing that happened.
  virtual Time on_ready(std::uint32_t events, Time now) = 0;
  /// When `expire` next has something to do; `never` without a request.
  virtual Time deadline() const = 0;
  virtual void expire(Time now) = 0;
  virtual void abandon() = 0;
  /// Closes it. No request may be under way.
  virtual void hang_up() = 0;
  virtual void set_quota(ByteQuota quota) = 0;
  virtual bool is_open() const = 0;

  std::size_t under_way() const { return under_way_; }
  std::size_t room() const { return context_.depth - under_way_; }
  bool has_room() const { return room() != 0; }
  /// Whether one more request would wait behind no other.
  bool is_free() const { return under_way_ < context_.concurrency; }
  bool answered() const { return answered_; }
  bool starved() const { return asked_ && !answered_ && !failed_; }

  void note_asked() { asked_ = asked_ || context_.clock.now() < context_.window.end; }
  void note_answered(Time now) { answered_ = answered_ || now < context_.window.end; }
  /// A server that fails a request has not left it waiting, unless a later one times out.
  void note_failed(Time now) { failed_ = failed_ || now < context_.window.end; }
  void note_timed_out() { failed_ = false; }

  /// The pacer's own note: how often this connection stands in its list of those not in use.
  std::uint32_t listed = 0;

 protected:
  WorkerContext& context() const { return context_; }
  void add_under_way(std::size_t requests) { under_way_ += requests; }
  void remove_under_way(std::size_t requests) { under_way_ -= requests; }

 private:
  bool asked_ = false;  ///< In the window or before it, as are the next two.
  bool answered_ = false;
  bool failed_ = false;
  WorkerContext& context_;
  std::size_t under_way_ = 0;
};

std::unique_ptr<Connection> make_http1_connection(WorkerContext& context);
std::unique_ptr<Connection> make_http2_connection(WorkerContext& context);

inline std::unique_ptr<Connection> make_connection(WorkerContext& context) {
  return context.http2 ? make_http2_connection(context) : make_http1_connection(context);
}

}  // namespace tandem::load
