#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/http/parser.hpp"

// Between an HTTP/2 stream and the HTTP/1.1 of its channel.
namespace tandem::http2 {

/// Writes requests as HTTP/1.1. The multiplexer has checked the fields and the body's length, so
/// none of them can break out of its place.
class RequestWriter {
 public:
  /// It stops gathering a head just past `max_head`, which the session then refuses.
  explicit RequestWriter(std::uint64_t max_head) : max_head_(max_head) {}

  void add_field(std::string_view name, std::string_view value);
  void append_head(std::string& out, bool has_body);
  /// Frames the last `size` bytes of `out`, which are body. One frame for all that has come keeps
  /// tiny DATA frames from taking more memory than their window.
  void frame_data(std::string& out, std::size_t size) const;
  void append_end(std::string& out) const;

  /// Of the head that was appended last.
  bool is_head_request() const { return method_ == "HEAD"; }

 private:
  std::uint64_t max_head_;
  std::string method_;
  std::string path_;
  std::string host_;
  std::string cookies_;
  std::string lines_;
  bool has_length_ = false;
  bool is_chunked_ = false;
};

/// The fields of a reply's head, as HTTP/2 has them.
class ReplyFields {
 public:
  /// Call after each `head` event. The result holds until the next.
  std::span<const http::Field> of(const http::Parser& parser);

 private:
  std::string status_;
  std::vector<http::Field> fields_;
};

}  // namespace tandem::http2
