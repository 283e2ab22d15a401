#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "tandem/http/chunk_decoder.hpp"
#include "tandem/http/error.hpp"
#include "tandem/http/head.hpp"

namespace tandem::http {

/// The start of HTTP/2's preface, which is made to read as a bad HTTP/1 head.
inline constexpr std::string_view http2_request_line = "PRI * HTTP/2.0\r\n\r\n";

/// Reads one connection's HTTP/1.1 and 1.0 messages, however their bytes are split.
///
/// Each message gives `head`, any number of `body`, then `end`. A 1xx response is a message of its
/// own. Once the buffers have grown to fit a head, nothing allocates, and a head that is byte for
/// byte the last one is not parsed again. Not thread-safe.
///
/// Requests are held to RFC 9112. Responses may depart from it where their meaning stays plain.
class Parser {
 public:
  enum class Kind : std::uint8_t { request, response };
  enum class Event : std::uint8_t { need_more, head, body, end, error };

  struct Limits {
    std::uint64_t head = std::uint64_t{1} << 20;
    std::uint64_t body = std::numeric_limits<std::uint64_t>::max();
  };

  explicit Parser(Kind kind) : kind_(kind) {}
  Parser(Kind kind, Limits limits) : limits_(limits), kind_(kind) {}
  Parser(Parser&&) = default;
  Parser& operator=(Parser&&) = default;

  /// Consumes from the front of `input`. `need_more` means that all of it was consumed: the caller
  /// keeps nothing. Call until then, since `end` can follow with no further input. An error is
  /// final until `reset`.
  Event next(std::string_view& input) {
    if (state_ == State::complete) {
      state_ = State::idle;
      return Event::end;
    }
    if (state_ == State::idle && input.empty()) return Event::need_more;
    return advance(input);
  }

  /// The peer has closed: `end` if that completes a message, `need_more` between messages, and
  /// otherwise `error`.
  Event finish();

  /// Call right after the `head` event of a response to HEAD, whose framing fields describe a
  /// body that is not sent.
  void skip_body() { state_ = State::complete; }

  /// Starts over for a new connection, keeping the buffers.
  void reset() {
    state_ = State::idle;
    error_ = Error::none;
  }

  const Head& head() const { return head_; }
  /// After a `body` event: decoded bytes, never empty, inside the input that was given.
  std::string_view body() const { return body_; }
  Error error() const { return error_; }
  /// After an error: the head was `http2_request_line`, and nothing past it was consumed.
  bool met_http2() const {
    return std::string_view(raw_head_.data(), raw_head_.size()) == http2_request_line;
  }
  /// No byte of the next message has come.
  bool idle() const { return state_ == State::idle; }
  /// The last `head` was parsed afresh; otherwise it is byte for byte the one before it.
  bool head_changed() const { return head_changed_; }
  /// The message has been read up to its `end` event.
  bool body_complete() const { return state_ == State::complete || idle(); }

 private:
  enum class State : std::uint8_t { idle, head, sized, chunked, until_close, complete, failed };

  Event advance(std::string_view& input);
  Event start_head(std::string_view& input);
  Event gather_head(std::string_view& input);
  Event begin_body();
  Event next_chunk(std::string_view& input);
  Event deliver(std::string_view bytes);
  Event fail(Error error);

  std::vector<char> raw_head_;
  Head head_;
  std::string_view body_;
  Limits limits_;
  std::uint64_t body_size_ = 0;
  ChunkDecoder chunks_;
  Kind kind_;
  State state_ = State::idle;
  Error error_ = Error::none;
  bool head_is_parsed_ = false;
  bool head_changed_ = true;
};

}  // namespace tandem::http
