#pragma once

#include <string>
#include <string_view>

#include "tandem/spec/error.hpp"

namespace tandem::wrk {

/// For a server whose figures wrk would get wrong.
[[noreturn]] inline void refuse(std::string_view reason) {
  throw spec::UsageError(std::string(reason) + ": use --engine native");
}

inline constexpr std::string_view resumes_sessions =
    "wrk resumes TLS sessions when it connects again, so it would not measure full handshakes";

}  // namespace tandem::wrk
