#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::load {

/// One user's cookies, as RFC 6265 has them, for the one origin that it speaks to.
class CookieJar {
 public:
  using Instant = std::chrono::system_clock::time_point;
  struct Origin {
    std::string host;  ///< In lower case.
    bool secure = false;
  };
  struct Cookie {
    std::string name;
    std::string value;
    std::string path;
    std::string domain;  ///< Empty for the host's own.
    Instant expires = Instant::max();
  };

  /// Takes the value of a Set-Cookie in the reply to `target`.
  void store(std::string_view field, const Origin& origin, std::string_view target, Instant now);
  /// Adds those that go with a request for `target` to the value of a Cookie header.
  void append_to(std::string& field, std::string_view target, Instant now) const;
  void clear() { cookies_.clear(); }
  const std::vector<Cookie>& cookies() const { return cookies_; }

 private:
  std::vector<Cookie> cookies_;  ///< Longer paths first, and then the older.
};

}  // namespace tandem::load
