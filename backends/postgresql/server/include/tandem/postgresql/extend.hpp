#pragma once

#include "tandem/app/backend.hpp"
#include "tandem/blocking/routes.hpp"
#include "tandem/reactive/routes.hpp"

namespace tandem::postgresql {

/// Connects to $TANDEM_DATABASE, and adds the `query` step and the routes `/db`, `/queries`,
/// `/updates`, `/fortunes` and `/rows`. Throws where it cannot connect or prepare.
void extend(blocking::Extensions& extensions, app::Application& app);
void extend(reactive::Extensions& extensions, app::Application& app);

/// The same for a Spring model, whose tables must have been made already.
app::JvmDatabase jvm_database(const spec::ServerSpec& server);

}  // namespace tandem::postgresql
