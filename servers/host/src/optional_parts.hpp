#pragma once

#include "tandem/app/application.hpp"

namespace tandem::host {

/// What the parts that need a library of their own add to one side: blocking::Extensions or
/// reactive::Extensions. A part's state lives in its handlers, which are destroyed once the loops
/// have stopped, and before the loops are. A part that is asked for and was not built throws
/// spec::UsageError, naming the package to install.
template <class Extensions>
Extensions optional_parts([[maybe_unused]] app::Application& app) {
  Extensions extensions;
  return extensions;
}

}  // namespace tandem::host
