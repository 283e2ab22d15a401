#include "protocol.hpp"

#include <algorithm>
#include <system_error>

#include "tandem/http/writer.hpp"

namespace tandem::web {

std::string encode(const Options& options, const net::Url& base, const Request& request,
                   bool chunked) {
  std::vector<http::Field> fields;
  const auto add_default = [&](std::string_view name, std::string_view value) {
    const auto same = [&](const Header& own) { return http::equals_ignoring_case(own.name, name); };
    if (std::ranges::none_of(request.headers, same)) fields.push_back({name, value});
  };
  const std::string login =
      base.credentials.empty() ? "" : net::basic_authorization(base.credentials);
  if (!login.empty()) add_default("Authorization", login);
  for (const Header& header : options.headers) add_default(header.name, header.value);
  for (const Header& header : request.headers) fields.push_back({header.name, header.value});

  std::string target = base.target;
  if (target.ends_with('/')) target.pop_back();
  if (!request.path.starts_with('/')) target += '/';
  target += request.path;

  const bool is_bodiless =
      request.body.empty() && (request.method == "GET" || request.method == "HEAD");
  const http::Framing unchunked = is_bodiless ? http::Framing::none : http::Framing::length;
  std::string bytes;
  bytes.reserve(256 + request.body.size());
  http::append_request_head(bytes, {.method = request.method,
                                    .target = target,
                                    .host = base.authority,
                                    .fields = fields,
                                    .framing = chunked ? http::Framing::chunked : unchunked,
                                    .content_length = request.body.size()});
  if (!chunked) bytes += request.body;
  return bytes;
}

Response successful(Response response) {
  if (response.status >= 400) throw StatusError(std::move(response));
  return response;
}

void ResponseReader::expect(const Request& request, std::uint64_t max_body, bool streams_body) {
  max_body_ = max_body;
  is_head_request_ = request.method == "HEAD";
  is_idempotent_ = http::is_idempotent(request.method);
  streams_body_ = streams_body;
  was_used_ = has_ended_;
  has_heard_ = has_ended_ = false;
}

void ResponseReader::feed(std::string_view bytes) {
  input_ = bytes;
  (bytes.empty() ? is_closed_ : has_heard_) = true;
}

http::Parser::Event ResponseReader::next_event() {
  using Event = http::Parser::Event;
  Event event = parser_.next(input_);
  if (event == Event::need_more && is_closed_) event = parser_.finish();
  if (event == Event::error) {
    throw ProtocolError("the reply has " + std::string(http::describe(parser_.error())));
  }
  if (event == Event::need_more && is_closed_) {
    throw std::system_error(std::make_error_code(std::errc::connection_reset), "no reply");
  }
  return event;
}

bool ResponseReader::read_head(Response& response) {
  while (true) {
    const http::Parser::Event event = next_event();
    if (event == http::Parser::Event::need_more) return false;
    if (event == http::Parser::Event::head && parser_.head().status >= 200) break;
  }
  if (is_head_request_) parser_.skip_body();
  response.status = parser_.head().status;
  response.headers.reserve(parser_.head().fields.size());
  for (const http::Field& field : parser_.head().fields) {
    response.headers.push_back({std::string(field.name), std::string(field.value)});
  }
  return true;
}

bool ResponseReader::read_body(std::string& body, std::size_t at_least) {
  while (!has_ended_) {
    const http::Parser::Event event = next_event();
    if (event == http::Parser::Event::need_more) return body.size() >= at_least;
    if (event == http::Parser::Event::body) body += parser_.body();
    if (at_least == whole && body.size() > max_body_) {
      throw ProtocolError("the reply's body is over max_body; read it as a stream");
    }
    has_ended_ = event == http::Parser::Event::end;
  }
  return true;
}

std::exception_ptr ResponseReader::final_error(std::exception_ptr failure) const {
  if (!was_used_ || has_heard_) return failure;
  try {
    std::rethrow_exception(failure);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::timed_out) return failure;
    if (is_idempotent_ && !streams_body_) return nullptr;
    const std::string reason = is_idempotent_ ? "its body is a stream" : "it is not idempotent";
    return std::make_exception_ptr(std::system_error(
        error.code(),
        "a reused connection ended before any reply, and the request was not sent again since " +
            reason));
  } catch (...) {
    return failure;
  }
}

bool ResponseReader::is_reusable() const {
  return has_ended_ && !is_closed_ && input_.empty() && parser_.head().keep_alive;
}

}  // namespace tandem::web
