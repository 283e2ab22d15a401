#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "body_scanners.hpp"
#include "content_decoder.hpp"
#include "recorder.hpp"
#include "request_mix.hpp"

namespace tandem::load {

/// Checks one final reply after another, in whatever protocol they came, and tells the recorder
/// what it sees on the way.
class ReplyChecker {
 public:
  ReplyChecker(const RequestMix& mix, Recorder& recorder) : mix_(mix), recorder_(recorder) {}

  /// For the replies from here on.
  void set_content_type(std::string_view type);
  void set_content_encoding(std::string_view name) { coding_ = coding_named(name); }
  void on_head(const Request& request, unsigned status, Time first_byte);
  void on_body(std::string_view bytes, const Request& request, Time now);
  /// `copies` of the reply came with it, for requests just like this one.
  Outcome finish(const Request& request, std::size_t copies = 0);
  /// Forgets a reply that will not be finished.
  void reset();

  bool is_event_stream() const { return is_event_stream_; }
  /// After the head: whether a check, a capture or the record of a failure needs the body's text.
  bool reads_text() const { return reads_text_; }
  /// False where it would only count the rest of the body.
  bool looks_at_body() const { return reads_text_ || is_event_stream_ || sample_; }
  std::uint64_t body_size() const { return body_size_; }

 private:
  void prepare_checks(const Request& request);
  void read_text(std::string_view bytes);
  Outcome judge(const Request& request);
  std::string fault_in_body(const Request& request);
  void forget_text();

  const RequestMix& mix_;
  Recorder& recorder_;
  std::string content_type_;
  std::string media_type_;  ///< In lower case, without parameters.
  bool is_event_stream_ = false;
  Coding coding_ = Coding::identity;
  bool is_plain_ = true;  ///< The status is all that there is to judge, and it is good.
  bool reads_text_ = false;
  bool captures_ = false;
  bool needs_whole_text_ = false;
  bool may_be_first_failure_ = false;
  std::string_view refusal_;
  std::string text_;  ///< As much of the body as is needed.
  bool expected_ = false;
  unsigned status_ = 0;
  std::uint64_t body_size_ = 0;
  Time first_byte_{};
  Time last_event_ = never;
  TextFinder finder_;
  EventCounter events_;
  std::optional<Sample> sample_;
  std::size_t sampled_route_ = 0;
};

}  // namespace tandem::load
