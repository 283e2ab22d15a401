#pragma once

#include <cstdint>
#include <string_view>

#include "reply_checker.hpp"
#include "tandem/http/parser.hpp"

namespace tandem::load {

/// Reads one HTTP/1.1 reply after another, and has them judged. Between replies it belongs to no
/// connection.
class ReplyReader {
 public:
  enum class Progress : std::uint8_t { partial, whole, broken };
  struct Verdict {
    Outcome outcome;
    bool keep_alive;
  };

  ReplyReader(const RequestMix& mix, Recorder& recorder) : mix_(mix), checker_(mix, recorder) {}

  /// Consumes `bytes`, which are not empty, or as many of them as belong to the reply to `request`.
  Progress read(std::string_view& bytes, const Request& request, Time now);
  /// The server has closed in the middle of a reply, or to end one.
  Progress read_end();
  /// After `whole`: whether the same bytes again would only repeat the verdict and the figures.
  bool can_repeat(const Request& request) const {
    return !checker_.is_event_stream() && request.user == nullptr && keeps_alive(request);
  }
  /// After `whole`. `copies` of the reply came with it, for requests just like this one.
  Verdict finish(const Request& request, std::size_t copies = 0);
  /// After `broken`.
  std::string_view fault() const;
  /// Forgets a reply that will not be finished.
  void reset();

  /// How many of the next bytes `read` will only count.
  std::uint64_t unwanted_bytes() const;
  bool has_head() const { return stage_ == Stage::body; }
  bool between_replies() const { return stage_ == Stage::none; }

 private:
  enum class Stage : std::uint8_t { none, head, body };

  bool keeps_alive(const Request& request) const;
  void on_head(const Request& request);

  const RequestMix& mix_;
  ReplyChecker checker_;
  http::Parser parser_{http::Parser::Kind::response};
  Stage stage_ = Stage::none;
  bool knows_coding_ = false;  ///< Of the parser's head. It is looked up only where it matters.
  Time first_byte_{};
};

}  // namespace tandem::load
