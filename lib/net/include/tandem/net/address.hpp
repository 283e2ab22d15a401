#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::net {

struct Url {
  std::string host;  ///< An IPv6 address has no brackets here.
  std::uint16_t port = 80;
  std::string authority;    ///< As the Host header spells it.
  std::string target;       ///< Path and query as typed; at least `/`.
  std::string credentials;  ///< `user:password`, decoded; empty if there are none.
  bool secure = false;      ///< https.

  /// `https://host:port`, with no credentials.
  std::string origin() const { return (secure ? "https://" : "http://") + authority; }
};

/// Reads an http or https URL; one typed with no scheme is http. Path and query are not checked, so
/// they may hold placeholders. Throws std::invalid_argument, which never quotes a password.
Url parse_url(std::string_view text);

/// The value of an Authorization header for `user:password`.
std::string basic_authorization(std::string_view credentials);

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
  std::uint16_t port() const;
  /// `127.0.0.1:80` or `[::1]:80`.
  std::string to_string() const;
};

/// Of the Unix socket at `path`. Throws std::invalid_argument if that is too long.
Address unix_address(std::string_view path);

/// Every address of `host`, to be tried in order. `localhost` is both loopback addresses, whatever
/// the hosts file lists. Throws std::runtime_error.
std::vector<Address> resolve(const std::string& host, std::uint16_t port);

}  // namespace tandem::net
