#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "poller.hpp"
#include "reply_reader.hpp"
#include "script.hpp"
#include "tally.hpp"
#include "transport.hpp"

namespace tandem::load {

/// What the connections of one thread share, so that an idle one holds next to nothing.
struct Workbench {
  const Clock& clock;
  Window window;
  Duration timeout;
  std::size_t depth;  ///< Requests that one connection may have under way.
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

  std::unique_ptr<ReplyReader> borrow_reader();
};

/// The state machine of HTTP/1.1 over a transport, which it opens whenever it has something to
/// send. It gives each request that is submitted exactly one outcome, and never retries.
class Connection {
 public:
  explicit Connection(Workbench& bench) : bench_(bench), queue_(bench.depth) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Queues requests that fell due at `due`. There must be room.
  void submit(Time due, std::size_t requests = 1);
  /// Sends what is queued, as far as the transport takes it. Requests may fail in this call.
  void flush();
  /// Handles the poller's events. Returns the time of the last thing that happened.
  Time on_ready(std::uint32_t events, Time now);
  /// When the oldest request is to be given up; `never` without one.
  Time deadline() const;
  void expire(Time now);
  void abandon();

  std::size_t under_way() const { return queued_; }
  std::size_t room() const { return queue_.size() - queued_; }
  bool has_room() const { return room() != 0; }
  bool is_open() const { return state_ != State::closed; }
  bool answered() const { return answered_; }
  bool starved() const { return asked_ && !answered_; }
  Transport& transport() { return transport_; }

 private:
  enum class State : std::uint8_t { closed, connecting, open };

  Request& queued(std::size_t position);
  Request pop(std::size_t requests = 1);
  bool has_output() const {
    return written_ < queued_ || !unsent_text_.empty() || !unsent_body_.empty();
  }

  bool connect();
  bool send_some();
  void on_connect_error(int error);
  Time receive(bool until_end, Time now);
  void consume(std::string_view bytes, Time now);
  std::size_t take_copies(std::string_view reply, std::string_view& bytes);
  bool finish_reply(Time now, std::size_t copies);
  void on_end(int error, Time now);

  void close();
  void fail_all(std::string_view cause, Time now);
  void settle_all(Outcome outcome, Time now);

  Workbench& bench_;
  Transport transport_;
  State state_ = State::closed;
  bool asked_ = false;  ///< In the window or before it, as is `answered_`.
  bool answered_ = false;
  Dialer::Attempt attempt_;
  Time dialed_at_{};
  int send_error_ = 0;

  std::vector<Request> queue_;  ///< A ring, oldest first.
  std::size_t oldest_ = 0;
  std::size_t queued_ = 0;
  std::size_t written_ = 0;  ///< How many of the queued have been turned into bytes.
  std::string unsent_text_;
  std::string_view unsent_body_;  ///< Follows the text. The script owns it.

  std::unique_ptr<ReplyReader> reader_;  ///< Borrowed while a reply is partly read.
};

}  // namespace tandem::load
