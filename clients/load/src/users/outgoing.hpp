#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/http/head.hpp"

namespace tandem::load {

/// A user's request with its values filled in, for either protocol.
struct Outgoing {
  std::string_view method;
  std::string target;
  std::string fields;            ///< Whole lines, Host first, without Cookie and Content-Length.
  std::size_t content_from = 0;  ///< Where those begin that describe the body.
  std::string cookie;
  std::string own_body;
  std::string_view shared_body;  ///< In place of its own. It lasts as long as the load.
  bool has_body = false;

  std::string_view host() const;
  void drop_body();
  /// HTTP/1.1. What it returns follows, and is not copied.
  std::string_view write(std::string& out) const;
  /// HTTP/2. Returns the body. `length` and `store` are for the texts that need a home.
  std::string_view list(bool secure, std::vector<http::Field>& out, std::string& length,
                        std::string& store) const;
};

}  // namespace tandem::load
