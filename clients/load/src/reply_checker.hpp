#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "body_scanners.hpp"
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
  void set_content_encoding(std::string_view coding);
  void on_head(const Request& request, unsigned status, Time first_byte);
  void on_body(std::string_view bytes, const Request& request, Time now);
  /// `copies` of the reply came with it, for requests just like this one.
  Outcome finish(const Request& request, std::size_t copies = 0);
  /// Forgets a reply that will not be finished.
  void reset();

  bool is_event_stream() const { return is_event_stream_; }
  /// False where it would only count the rest of the body.
  bool looks_at_body() const { return !finder_.found() || is_event_stream_ || sample_; }
  std::uint64_t body_size() const { return body_size_; }

 private:
  const RequestMix& mix_;
  Recorder& recorder_;
  std::string content_type_;
  std::string media_type_;  ///< In lower case, without parameters.
  bool is_event_stream_ = false;
  bool is_encoded_ = false;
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
