#pragma once

#include <memory>
#include <string>
#include <system_error>

namespace tandem::tls {

template <auto free>
struct FreeWith {
  void operator()(auto* object) const { free(object); }
};

template <class T, auto free>
using Owned = std::unique_ptr<T, FreeWith<free>>;

/// The first error in this thread's queue, which it empties.
std::error_code take_error();

/// Unless `ok`, throws std::runtime_error with `what` and OpenSSL's reason.
void require(bool ok, const std::string& what);

}  // namespace tandem::tls
