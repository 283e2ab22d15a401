#include "head_parser.hpp"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/url/authority_view.hpp>

#include "head_repair.hpp"

namespace tandem::http {
namespace {

namespace beast = boost::beast;

Error from_beast(const beast::error_code& code) {
  using beast::http::error;
  if (code == error::bad_version) return Error::bad_version;
  if (code == error::bad_line_ending) return Error::bad_line_ending;
  if (code == error::bad_field || code == error::bad_value) return Error::bad_field;
  if (code == error::bad_transfer_encoding) return Error::bad_transfer_encoding;
  if (code == error::bad_content_length || code == error::multiple_content_length) {
    return Error::bad_content_length;
  }
  return Error::bad_start_line;
}

/// Beast checks the syntax of a head; the framing rules that it leaves out are applied here.
template <bool is_request>
class BeastHead final : public beast::http::basic_parser<is_request> {
 public:
  explicit BeastHead(Head& head) : head_(head) {}

  Error parse(const std::vector<char>& raw) {
    head_.fields.clear();
    head_.expects_continue = false;
    this->header_limit(std::numeric_limits<std::uint32_t>::max());
    this->body_limit(boost::none);
    beast::error_code code;
    this->put(boost::asio::const_buffer(raw.data(), raw.size()), code);
    if (code) return from_beast(code);
    if (const Error error = check(); error != Error::none) return error;
    head_.content_length = this->content_length().value_or(0);
    head_.framing = framing();
    head_.keep_alive = this->keep_alive() && head_.framing != Framing::until_close;
    return Error::none;
  }

 private:
  using View = beast::string_view;
  using Code = beast::error_code;

  Error check() const {
    if (is_encoded_ && this->content_length()) return Error::bad_transfer_encoding;
    if (!is_request) return Error::none;
    if (is_encoded_ && head_.version == 10) return Error::bad_transfer_encoding;
    if (is_encoded_ && !this->chunked()) return Error::bad_transfer_encoding;
    if (has_other_coding_) return Error::unknown_transfer_coding;
    if (bad_host_ || hosts_ > 1 || (hosts_ == 0 && head_.version == 11)) return Error::bad_host;
    return Error::none;
  }

  Framing framing() const {
    if (this->is_done()) return Framing::none;
    if (this->chunked()) return Framing::chunked;
    return this->content_length() ? Framing::length : Framing::until_close;
  }

  void on_request_impl(beast::http::verb, View method, View target, int version, Code&) override {
    head_.method = method;
    head_.target = target;
    head_.version = static_cast<unsigned>(version);
  }

  void on_response_impl(int status, View, int version, Code&) override {
    head_.status = static_cast<unsigned>(status);
    head_.version = static_cast<unsigned>(version);
  }

  void on_field_impl(beast::http::field field, View name, View value, Code&) override {
    head_.fields.push_back({name, value});
    if (field == beast::http::field::transfer_encoding) {
      is_encoded_ = true;
      has_other_coding_ |= !equals_ignoring_case(value, "chunked");
    } else if (is_request && field == beast::http::field::host) {
      ++hosts_;
      const auto authority = boost::urls::parse_authority(value);
      bad_host_ |= !authority || authority->has_userinfo();
    } else if (is_request && field == beast::http::field::expect) {
      head_.expects_continue = head_.version == 11 && equals_ignoring_case(value, "100-continue");
    }
  }

  // Beast is given the head alone, so none of these carries anything.
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  std::size_t on_body_impl(View, Code&) override { return 0; }
  void on_chunk_header_impl(std::uint64_t, View, Code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, View, Code&) override { return 0; }
  void on_finish_impl(Code&) override {}
#if BOOST_VERSION >= 109000
  void on_trailer_field_impl(beast::http::field, View, View, Code&) override {}
#endif

  Head& head_;
  unsigned hosts_ = 0;
  bool bad_host_ = false;
  bool is_encoded_ = false;
  bool has_other_coding_ = false;
};

/// Whether a line continues the one before it, or ends in a bare LF.
bool has_irregular_line(const std::vector<char>& raw) {
  const std::string_view text(raw.data(), raw.size());
  for (auto at = text.find('\n', 1); at != text.npos; at = text.find('\n', at + 1)) {
    if (text[at - 1] != '\r') return true;
    if (at + 1 < text.size() && (text[at + 1] == ' ' || text[at + 1] == '\t')) return true;
  }
  return false;
}

}  // namespace

Error parse_request_head(const std::vector<char>& raw, Head& head) {
  if (has_irregular_line(raw)) return Error::bad_field;
  return BeastHead<true>(head).parse(raw);
}

Error parse_response_head(std::vector<char>& raw, Head& head) {
  if (!has_irregular_line(raw) && BeastHead<false>(head).parse(raw) == Error::none)
    return Error::none;
  if (const Error error = repair_response_head(raw); error != Error::none) return error;
  return BeastHead<false>(head).parse(raw);
}

}  // namespace tandem::http
