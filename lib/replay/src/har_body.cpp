#include "har_body.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <optional>

namespace tandem::replay {
namespace {

std::optional<std::string> from_base64(std::string_view text) {
  namespace base64 = boost::beast::detail::base64;
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes(base64::decoded_size(text.size()), '\0');
  const auto [written, taken] = base64::decode(bytes.data(), text.data(), text.size());
  if (text.find_first_not_of('=', taken) != text.npos) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

std::string url_encoded_form(const HarBody& body) {
  std::string form;
  for (const HarParameter& field : body.parameters) {
    if (!form.empty()) form += '&';
    form += boost::urls::encode(field.name, boost::urls::unreserved_chars) + '=';
    form += boost::urls::encode(field.value, boost::urls::unreserved_chars);
  }
  return form;
}

/// As a browser writes a name in a part's head.
std::string part_name(std::string name) {
  boost::replace_all(name, "\"", "%22");
  boost::replace_all(name, "\r", "%0D");
  boost::replace_all(name, "\n", "%0A");
  return name;
}

std::string multipart_form(const HarBody& body, std::string_view boundary) {
  std::string form;
  for (const HarParameter& field : body.parameters) {
    form += fmt::format("--{}\r\nContent-Disposition: form-data; name=\"{}\"", boundary,
                        part_name(field.name));
    if (!field.file_name.empty()) form += "; filename=\"" + part_name(field.file_name) + '"';
    if (!field.content_type.empty()) form += "\r\nContent-Type: " + field.content_type;
    // Charles saves a file that is not text in base64, and does not say so.
    const bool is_binary = !field.file_name.empty() && !field.content_type.starts_with("text/");
    const auto decoded = is_binary ? from_base64(field.value) : std::nullopt;
    form += "\r\n\r\n" + decoded.value_or(field.value) + "\r\n";
  }
  return form + fmt::format("--{}--\r\n", boundary);
}

}  // namespace

std::string body_bytes(const HarBody& body) {
  if (body.encoding == "base64") return from_base64(body.text).value_or(body.text);
  if (!body.text.empty() || body.parameters.empty()) return body.text;
  constexpr std::string_view key = "boundary=";
  const std::size_t at = body.mime_type.find(key);
  if (at == std::string::npos) return url_encoded_form(body);
  std::string_view boundary = std::string_view(body.mime_type).substr(at + key.size());
  if (boundary.starts_with('"')) boundary.remove_prefix(1);
  return multipart_form(body, boundary.substr(0, boundary.find_first_of("\";")));
}

}  // namespace tandem::replay
