#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "tandem/app/admission.hpp"
#include "tandem/app/reply.hpp"
#include "tandem/app/request.hpp"
#include "tandem/http/parser.hpp"

namespace tandem::app {

/// The HTTP/1 of one server connection, with no socket and no waiting: bytes go in, and bytes
/// gather to go out. Every model drives this same class. Not thread-safe.
class Session {
 public:
  enum class Progress : std::uint8_t { need_more, ready, failed };

  /// Output goes to the socket once there is this much.
  static constexpr std::size_t high_water = std::size_t{48} << 10;
  /// On a loop, a connection that has sent this much without waiting lets the others have a turn.
  static constexpr std::size_t bytes_per_turn = std::size_t{256} << 10;
  /// After refusing a request, the server reads on for at most this long: closing with input
  /// unread sends a reset, which can overtake the refusal.
  static constexpr std::chrono::seconds linger{2};

  /// An HTTP/2 stream is given its connection's `budget`; an HTTP/1 connection has none.
  explicit Session(Application& app, SharedBudget budget = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { return_share(); }

  // Input. After `need_more` all of `input` is consumed. After `failed`, call `refuse_input`.

  Progress read_head(std::string_view& input);
  /// Appends to `body` until it has `at_least` bytes or the body has ended.
  Progress read_body(std::string_view& input, std::string& body, std::size_t at_least);
  Progress skip_body(std::string_view& input);
  /// Call before waiting for more of the body: the client may be waiting for 100 Continue.
  void prompt_for_body();

  /// After `read_head` has failed: the client has opened with HTTP/2 instead.
  bool meets_http2() const { return !has_valid_target_ && parser_.met_http2(); }

  Request& request() { return request_; }
  /// The head is byte for byte the last one, so the same route takes it.
  bool is_repeat() const { return !parser_.head_changed(); }
  /// While reading a head: no byte of it has come.
  bool is_idle() const { return parser_.idle(); }
  /// With `--shed`, counts the request in until its reply ends. False if there is no room,
  /// and it then counts as shed.
  bool admit(Admission admission = Admission::by_request);
  /// The same ahead of the request, and without counting it as shed.
  bool reserve_room() { return (slot_ = try_reserve(app_)) != nullptr; }

  // Output. Write nothing between `take_output` and `output_sent`, or while it `is_full`.

  /// Starts a whole reply. Call `produce` until it returns true, sending the output in between.
  void send(Reply&& reply);
  bool produce();

  /// Starts a reply in parts. False if it has no body to write, as for HEAD.
  bool start(const ReplyHead& head, std::optional<std::uint64_t> length);
  /// Throws std::length_error past the length that was given.
  void write(Bytes&& part);
  /// Ends a reply in parts.
  void finish();

  /// Answers with `error`, or cuts a reply that has started short. The connection must close.
  void refuse(const HttpError& error);
  void refuse_input();
  void refuse_late() { refuse({408, "the request took too long to come"}); }
  void refuse_cut_off() { refuse({400, "the request was cut off"}); }
  /// The reply cannot be finished, so the connection must close.
  void cut_short() { keep_alive_ = false; }

  bool has_started() const { return has_started_; }
  bool keeps_alive() const { return keep_alive_; }
  bool was_refused() const { return was_refused_; }
  /// The client may still be sending something that will not be read.
  bool should_linger() const { return was_refused_ || in_body_; }

  bool has_output() const { return !buffer_.empty() || has_tail(); }
  bool is_full() const { return buffer_.size() >= high_water || has_tail(); }
  net::Outgoing take_output();
  void output_sent();
  /// Frees what an idle connection need not keep.
  void rest();

 private:
  bool has_tail() const { return !tail_.empty() || direct_.owner != nullptr; }
  Progress consume_body(std::string_view& input, std::string* body);
  void take_share();
  void return_share();

  Application& app_;
  Counted counted_;
  RequestSlot slot_;
  http::Parser parser_;
  Request request_;

  std::string buffer_;
  Bytes tail_;  // A large part goes out behind the buffer, without being copied into it.
  Direct direct_;
  Produced produced_;
  std::uint64_t length_left_ = 0;
  std::uint32_t unpublished_replies_ = 0;
  http::Framing framing_ = http::Framing::none;
  SharedBudget budget_;
  std::size_t share_ = 0;  // Of `budget_`.

  bool has_valid_target_ = false;
  bool is_counted_ = true;
  bool in_request_ = false;
  bool in_body_ = false;
  bool owes_continue_ = false;
  bool has_started_ = false;
  bool keep_alive_ = true;
  bool was_refused_ = false;
};

}  // namespace tandem::app
