#include "tandem/net/address.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/un.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/core/string.hpp>
#include <boost/url/authority_view.hpp>
#include <charconv>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace tandem::net {
namespace {

/// True for https.
bool strip_scheme(std::string_view& text) {
  const std::size_t end = text.find("://");
  if (end == std::string_view::npos || end > text.find_first_of("/?#")) return false;
  const std::string_view scheme = text.substr(0, end);
  const bool secure = boost::beast::iequals(scheme, "https");
  if (!secure && !boost::beast::iequals(scheme, "http")) {
    throw std::invalid_argument(
        fmt::format("{}:// is not supported; use an http:// or https:// URL", scheme));
  }
  text.remove_prefix(end + 3);
  return secure;
}

void append_addresses(std::vector<Address>& out, const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (code != 0) {
    throw std::runtime_error(fmt::format("cannot resolve {}: {}", host, ::gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    Address& address = out.emplace_back();
    address.size = entry->ai_addrlen;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
}

}  // namespace

Url parse_url(std::string_view text) {
  const bool secure = strip_scheme(text);
  text = text.substr(0, text.find('#'));
  const std::string_view before_path = text.substr(0, text.find_first_of("/?"));
  const auto authority = boost::urls::parse_authority(before_path);
  if (!authority || authority->encoded_host().empty()) {
    throw std::invalid_argument("the URL has no valid host; write it as http://HOST:PORT/PATH");
  }
  Url url;
  url.secure = secure;
  if (secure) url.port = 443;
  url.host = authority->host_address();
  // Boost.URL's own port_number() can wrap around.
  if (const std::string_view port = authority->port(); !port.empty()) {
    if (std::from_chars(port.begin(), port.end(), url.port).ec != std::errc{} || url.port == 0) {
      throw std::invalid_argument("the URL's port is not between 1 and 65535");
    }
  }
  url.authority = std::string_view(authority->encoded_host_and_port());
  url.target = text.substr(before_path.size());
  if (!url.target.starts_with('/')) url.target.insert(0, 1, '/');
  if (authority->has_userinfo()) url.credentials = authority->user() + ':' + authority->password();
  return url;
}

std::string basic_authorization(std::string_view credentials) {
  namespace base64 = boost::beast::detail::base64;
  std::string encoded(base64::encoded_size(credentials.size()), '\0');
  base64::encode(encoded.data(), credentials.data(), credentials.size());
  return "Basic " + encoded;
}

std::uint16_t Address::port() const {
  return ntohs(family() == AF_INET6 ? reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_port
                                    : reinterpret_cast<const sockaddr_in*>(&storage)->sin_port);
}

std::string Address::to_string() const {
  std::array<char, NI_MAXHOST> host{};
  ::getnameinfo(get(), size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return family() == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port())
                              : fmt::format("{}:{}", host.data(), port());
}

Address unix_address(std::string_view path) {
  Address address{.size = sizeof(sockaddr_un)};
  auto& own = reinterpret_cast<sockaddr_un&>(address.storage);
  if (path.size() >= sizeof own.sun_path) {
    throw std::invalid_argument(
        fmt::format("a Unix socket's path may have at most {} bytes", sizeof own.sun_path - 1));
  }
  own.sun_family = AF_UNIX;
  path.copy(own.sun_path, path.size());
  return address;
}

std::vector<Address> resolve(const std::string& host, std::uint16_t port) {
  std::vector<Address> addresses;
  if (boost::beast::iequals(host, "localhost")) {
    append_addresses(addresses, "127.0.0.1", port);
    append_addresses(addresses, "::1", port);
  } else {
    append_addresses(addresses, host, port);
  }
  return addresses;
}

}  // namespace tandem::net
