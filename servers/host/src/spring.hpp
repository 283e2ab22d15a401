#pragma once

#include <stdexcept>

#include "tandem/spec/server.hpp"

namespace tandem::host {

/// The jar, or a Java that can run it, is missing. The message names the mending command.
class SpringUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Replaces this process with the JVM of a Spring model. Throws SpringUnavailable, and
/// spec::UsageError for what those models cannot do.
[[noreturn]] void become_spring(spec::ServerSpec settings);

}  // namespace tandem::host
