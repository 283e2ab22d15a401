#include "reply_checker.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "tandem/http/head.hpp"
#include "users/user.hpp"

namespace tandem::load {
namespace {

constexpr std::uint64_t fnv_offset = 0xcbf29ce484222325;
constexpr std::uint64_t fnv_prime = 0x100000001b3;

/// Far more than is shown, since a secret that is cut off could not be masked.
constexpr std::size_t kept_of_failure = std::size_t{16} << 10;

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

void ReplyChecker::on_head(const Request& request, unsigned status, Time first_byte) {
  const Route& route = mix_.route(request.route);
  status_ = status;
  first_byte_ = first_byte;
  expected_ = route.expected_status[status];
  is_plain_ = expected_ && route.expected_text.empty() && request.user == nullptr;
  if (!is_plain_) prepare_checks(request);
  recorder_.note_head(request, status, expected_, first_byte, 1);
  body_size_ = 0;
  events_ = {};
  last_event_ = never;
  if (recorder_.claim_sample(request.route)) [[unlikely]] {
    sample_ = start_sample(status, content_type_);
    sampled_route_ = request.route;
  }
}

void ReplyChecker::prepare_checks(const Request& request) {
  const User::Wish wish = request.user ? request.user->on_head(status_) : User::Wish();
  // A reply that has the logged status, and no expected one, is not the page that a check is for.
  const bool is_checked = expected_ && !wish.is_followed;
  expected_ = expected_ || wish.is_followed || wish.is_logged;
  refusal_ = wish.refusal;
  finder_.start(is_checked ? mix_.route(request.route).expected_text : std::string_view());
  captures_ = is_checked && request.user != nullptr;
  needs_whole_text_ = is_checked && wish.reads_body;
  reads_text_ = !finder_.found() || needs_whole_text_;
  may_be_first_failure_ =
      (!expected_ || reads_text_ || captures_) && recorder_.lacks_failure(request, status_);
  reads_text_ = reads_text_ || (!expected_ && may_be_first_failure_);
}

void ReplyChecker::read_text(std::string_view bytes) {
  const bool is_encoded = coding_ != Coding::identity;
  if (!is_encoded) finder_.scan(bytes);
  std::size_t most = largest_held_body;
  if (!needs_whole_text_ && (!is_encoded || !expected_)) {
    most = may_be_first_failure_ && (!expected_ || !finder_.found()) ? kept_of_failure : 0;
    reads_text_ = !finder_.found() || text_.size() + bytes.size() < most;
  }
  if (text_.size() < most) text_ += bytes.substr(0, most - text_.size());
}

void ReplyChecker::on_body(std::string_view bytes, const Request& request, Time now) {
  recorder_.note_body(request, bytes.size());
  body_size_ += bytes.size();
  if (reads_text_) read_text(bytes);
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
  const Outcome outcome = is_plain_ ? Outcome::ok : judge(request);
  if (outcome == Outcome::ok)
    recorder_.note_reply(request, status_, media_type_, body_size_, 1 + copies);
  return outcome;
}

Outcome ReplyChecker::judge(const Request& request) {
  if (!expected_) decode_content(coding_, text_, kept_of_failure);
  std::string cause = expected_ ? fault_in_body(request) : std::string(refusal_);
  const Outcome outcome = !expected_      ? Outcome::bad_status
                          : cause.empty() ? Outcome::ok
                                          : Outcome::bad_body;
  if (outcome != Outcome::ok && may_be_first_failure_) {
    recorder_.note_failure(request,
                           {.status = status_,
                            .is_bad_body = expected_,
                            .cause = std::move(cause),
                            .body = text_.substr(0, kept_of_failure)},
                           needs_whole_text_);
  }
  forget_text();
  return outcome;
}

/// Empty if there is none.
std::string ReplyChecker::fault_in_body(const Request& request) {
  constexpr std::string_view too_large = "the body is larger than the 16 MiB that are held";
  if (coding_ != Coding::identity && (needs_whole_text_ || !finder_.found())) {
    const Decoded decoded = decode_content(coding_, text_, largest_held_body);
    if (decoded == Decoded::too_large || body_size_ > largest_held_body)
      return std::string(too_large);
    if (decoded == Decoded::broken) {
      recorder_.note_encoded_bad_body();
      return "the body could not be decoded";
    }
    finder_.scan(text_);
  }
  if (!finder_.found()) return "the expected text is missing";
  if (needs_whole_text_ && body_size_ > largest_held_body) return std::string(too_large);
  return captures_ ? request.user->capture(text_) : std::string();
}

void ReplyChecker::forget_text() {
  reads_text_ = false;
  text_.clear();
  if (text_.capacity() > 16 * kept_of_failure) text_.shrink_to_fit();
}

void ReplyChecker::reset() {
  if (!is_plain_) forget_text();
  if (sample_) recorder_.give_sample(sampled_route_, std::nullopt);
  sample_.reset();
}

}  // namespace tandem::load
