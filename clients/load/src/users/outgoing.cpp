#include "outgoing.hpp"

#include <fmt/format.h>

#include "tandem/http/multiplexer.hpp"
#include "tandem/spec/reading/load_text.hpp"

namespace tandem::load {

std::string_view Outgoing::host() const {
  return std::string_view(fields).substr(0, fields.find('\r')).substr(sizeof "Host:");
}

void Outgoing::drop_body() {
  fields.resize(content_from);
  own_body.clear();
  shared_body = {};
  has_body = false;
}

std::string_view Outgoing::write(std::string& out) const {
  ((((out += method) += ' ') += target) += " HTTP/1.1\r\n") += fields;
  if (!cookie.empty()) ((out += "Cookie: ") += cookie) += "\r\n";
  if (has_body) {
    const fmt::format_int length(own_body.size() + shared_body.size());
    (out += "Content-Length: ").append(length.data(), length.size()) += "\r\n";
  }
  (out += "\r\n") += own_body;
  return shared_body;
}

std::string_view Outgoing::list(bool secure, std::vector<http::Field>& out, std::string& length,
                                std::string& store) const {
  out = {{":method", method},
         {":scheme", secure ? "https" : "http"},
         {":authority", host()},
         {":path", target}};
  for (std::string_view rest = std::string_view(fields).substr(fields.find('\n') + 1);
       !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    const std::string_view name = line.substr(0, line.find(':'));
    if (!http::is_connection_specific(name))
      out.push_back({name, spec::load_text::trim(line.substr(name.size() + 1))});
  }
  if (!cookie.empty()) out.push_back({"cookie", cookie});
  if (!has_body) return {};
  length = std::to_string(own_body.size() + shared_body.size());
  out.push_back({"content-length", length});
  // A stream may still be sending when its user has gone on.
  store = own_body;
  return store.empty() ? shared_body : store;
}

}  // namespace tandem::load
