#include "tandem/http/writer.hpp"

#include <fmt/chrono.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <boost/beast/http/status.hpp>
#include <ctime>
#include <stdexcept>

namespace tandem::http {
namespace {

void append_framing(std::string& out, Framing framing, std::uint64_t content_length) {
  if (framing == Framing::length) {
    std::array<char, 40> line;
    const char* end =
        fmt::format_to(line.data(), FMT_COMPILE("Content-Length: {}\r\n"), content_length);
    out.append(line.data(), static_cast<std::size_t>(end - line.data()));
  } else if (framing == Framing::chunked) {
    out += "Transfer-Encoding: chunked\r\n";
  }
}

/// Formatted once a second. No wait may come between this call and the use of its result, since
/// fibers share their thread's copy.
std::string_view server_and_date_lines() {
  thread_local std::time_t formatted_at = 0;
  thread_local std::array<char, 64> text;
  thread_local std::size_t size = 0;
  if (const std::time_t now = std::time(nullptr); now != formatted_at) {
    formatted_at = now;
    size = fmt::format_to_n(text.data(), text.size(),
                            "Server: tandem\r\nDate: {:%a, %d %b %Y %H:%M:%S} GMT\r\n",
                            fmt::gmtime(now))
               .size;
  }
  return {text.data(), size};
}

}  // namespace

void append_request_head(std::string& out, const RequestHead& head) {
  const auto is_visible = [](unsigned char byte) { return byte > ' ' && byte != 0x7f; };
  if (!is_token(head.method)) throw std::invalid_argument("the method is not one word");
  if (head.target.empty() || !std::ranges::all_of(head.target, is_visible)) {
    throw std::invalid_argument("the path is empty or holds a space or a control character");
  }
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(
        head.fields, [&](const Field& field) { return equals_ignoring_case(field.name, name); });
  };
  out.append(head.method).append(" ").append(head.target).append(" HTTP/1.1\r\n");
  if (!has("Host")) append_field(out, "Host", head.host);
  for (const Field& field : head.fields) append_field(out, field.name, field.value);
  if (!has("Content-Length") && !has("Transfer-Encoding")) {
    append_framing(out, head.framing, head.content_length);
  }
  if (!head.keep_alive && !has("Connection")) out += "Connection: close\r\n";
  out += "\r\n";
}

void append_response_head(std::string& out, const ResponseHead& head) {
  if (head.status == 200) {
    out += "HTTP/1.1 200 OK\r\n";
  } else {
    out += fmt::format("HTTP/1.1 {} {}\r\n", head.status, reason_phrase(head.status));
  }
  out += server_and_date_lines();
  if (!head.content_type.empty()) {
    out.append("Content-Type: ").append(head.content_type).append("\r\n");
  }
  if (!head.field_lines.empty()) out += head.field_lines;
  append_framing(out, head.framing, head.content_length);
  if (!head.keep_alive) {
    out += "Connection: close\r\n";
  } else if (head.request_version == 10) {
    out += "Connection: keep-alive\r\n";
  }
  out += "\r\n";
}

void append_field(std::string& out, std::string_view name, std::string_view value) {
  if (!is_token(name)) throw std::invalid_argument("a header's name is not one word");
  if (!is_field_value(value)) {
    throw std::invalid_argument(fmt::format("header {} holds a control character", name));
  }
  out.append(name).append(": ").append(value).append("\r\n");
}

void append_chunk(std::string& out, std::string_view data) {
  if (data.empty()) return;
  std::array<char, 20> line;
  const char* end = fmt::format_to(line.data(), FMT_COMPILE("{:x}\r\n"), data.size());
  // Or the last two bytes would double a buffer that has just been filled with a large chunk.
  if (data.size() >= out.capacity()) out.reserve(out.size() + data.size() + 2 * line.size());
  out.append(line.data(), static_cast<std::size_t>(end - line.data())).append(data).append("\r\n");
}

std::string_view reason_phrase(unsigned status) {
  return boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
}

}  // namespace tandem::http
