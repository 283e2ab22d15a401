#pragma once

#include "tandem/app/application.hpp"
#include "tandem/spec/error.hpp"

#ifdef TANDEM_HAS_POSTGRESQL
#include "tandem/postgresql/extend.hpp"
#endif

namespace tandem::host {

/// What the parts that need a library of their own add to one side: blocking::Extensions or
/// reactive::Extensions. A part's state lives in its handlers, which are destroyed once the loops
/// have stopped, and before the loops are. A part that is asked for and was not built throws
/// spec::UsageError, naming the package to install.
template <class Extensions>
Extensions optional_parts(app::Application& app) {
  Extensions extensions;
  if (app.spec().database) {
#ifdef TANDEM_HAS_POSTGRESQL
    postgresql::extend(extensions, app);
#else
    throw spec::UsageError(
        "this build has no PostgreSQL support; run: sudo apt-get install libpq-dev && "
        "scripts/build");
#endif
  }
  return extensions;
}

}  // namespace tandem::host
