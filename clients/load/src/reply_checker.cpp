#include "reply_checker.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "tandem/http/head.hpp"

namespace tandem::load {
namespace {

constexpr std::uint64_t fnv_offset = 0xcbf29ce484222325;
constexpr std::uint64_t fnv_prime = 0x100000001b3;

Sample start_sample(unsigned status, std::string type) {
  // A header may hold any bytes, and JSON may not.
  std::ranges::replace_if(type, [](unsigned char byte) { return byte > 0x7f; }, '?');
  return {status, std::move(type), 0, fnv_offset};
}

void extend(Sample& sample, std::string_view bytes) {
  constexpr std::uint64_t hashed = 1 << 20;
  for (const char c : bytes.substr(0, hashed - std::min(sample.length, hashed))) {
    sample.body_hash = (sample.body_hash ^ static_cast<unsigned char>(c)) * fnv_prime;
  }
  sample.length += bytes.size();
}

}  // namespace

void ReplyChecker::set_content_type(std::string_view type) {
  if (type == content_type_) return;
  content_type_ = type;
  media_type_ = type.substr(0, type.find_first_of("; \t"));
  for (char& letter : media_type_) letter = static_cast<char>(std::tolower(letter & 0x7f));
  is_event_stream_ = media_type_ == "text/event-stream";
}

void ReplyChecker::set_content_encoding(std::string_view coding) {
  is_encoded_ = !coding.empty() && !http::equals_ignoring_case(coding, "identity");
}

void ReplyChecker::on_head(const Request& request, unsigned status, Time first_byte) {
  const Route& route = mix_.route(request.route);
  status_ = status;
  first_byte_ = first_byte;
  expected_ = route.expected_status[status];
  recorder_.note_head(request, status, expected_, first_byte, 1);
  body_size_ = 0;
  finder_.start(route.expected_text);
  events_ = {};
  last_event_ = never;
  if (recorder_.claim_sample(request.route)) [[unlikely]] {
    sample_ = start_sample(status, content_type_);
    sampled_route_ = request.route;
  }
}

void ReplyChecker::on_body(std::string_view bytes, const Request& request, Time now) {
  recorder_.note_body(request, bytes.size());
  body_size_ += bytes.size();
  finder_.scan(bytes);
  if (sample_) extend(*sample_, bytes);
  for (unsigned events = is_event_stream_ ? events_.scan(bytes) : 0; events != 0; --events) {
    recorder_.note_event(request, std::exchange(last_event_, now), now);
  }
}

Outcome ReplyChecker::finish(const Request& request, std::size_t copies) {
  if (sample_) recorder_.give_sample(sampled_route_, std::exchange(sample_, std::nullopt));
  if (copies != 0) {
    recorder_.note_head(request, status_, expected_, first_byte_, copies);
    recorder_.note_body(request, body_size_ * copies);
  }
  if (!expected_) return Outcome::bad_status;
  if (finder_.found()) {
    recorder_.note_reply(request, status_, media_type_, body_size_, 1 + copies);
    return Outcome::ok;
  }
  if (is_encoded_) recorder_.note_encoded_bad_body();
  return Outcome::bad_body;
}

void ReplyChecker::reset() {
  if (sample_) recorder_.give_sample(sampled_route_, std::nullopt);
  sample_.reset();
}

}  // namespace tandem::load
