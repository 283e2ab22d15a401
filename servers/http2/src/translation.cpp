#include "translation.hpp"

#include "tandem/http/multiplexer.hpp"
#include "tandem/http/writer.hpp"

namespace tandem::http2 {

void RequestWriter::add_field(std::string_view name, std::string_view value) {
  if (name == ":method") {
    method_ = value;
  } else if (name == ":path") {
    path_ = value;
  } else if (name == ":authority" || name == "host") {
    if (host_.empty()) host_ = value;
  } else if (name.starts_with(':') || lines_.size() + cookies_.size() > max_head_) {
    return;
  } else if (name == "cookie") {  // RFC 9113, section 8.2.3: it may come in crumbs.
    cookies_.append(cookies_.empty() ? "" : "; ").append(value);
  } else {
    has_length_ |= name == "content-length";
    lines_.append(name).append(": ").append(value).append("\r\n");
  }
}

void RequestWriter::append_head(std::string& out, bool has_body) {
  is_chunked_ = has_body && !has_length_;
  out.append(method_).append(" ").append(path_).append(" HTTP/1.1\r\nhost: ").append(host_);
  out.append("\r\n").append(lines_);
  if (!cookies_.empty()) out.append("cookie: ").append(cookies_).append("\r\n");
  out += is_chunked_ ? "transfer-encoding: chunked\r\n\r\n" : "\r\n";
  for (std::string* text : {&path_, &host_, &cookies_, &lines_}) text->clear();
  has_length_ = false;
}

void RequestWriter::frame_data(std::string& out, std::size_t size) const {
  if (!is_chunked_) return;
  const std::string data = out.substr(out.size() - size);
  out.resize(out.size() - size);
  http::append_chunk(out, data);
}

void RequestWriter::append_end(std::string& out) const {
  if (is_chunked_) out += http::last_chunk;
}

std::span<const http::Field> ReplyFields::of(const http::Parser& parser) {
  if (!parser.head_changed()) return fields_;
  status_ = std::to_string(parser.head().status);
  fields_.assign({{":status", status_}});
  for (const http::Field& field : parser.head().fields) {
    if (!http::is_connection_specific(field.name)) fields_.push_back(field);
  }
  return fields_;
}

}  // namespace tandem::http2
