#include "tandem/app/backend.hpp"
#ifdef TANDEM_HAS_POSTGRESQL
#include "tandem/postgresql/extend.hpp"
#endif

namespace tandem::app {

void add_postgresql(BackendRegistry& registry) {
  registry.add([]([[maybe_unused]] auto& extensions, const BackendContext& server) {
    if (!server.app.spec().database || server.app.spec().database_kind != "postgresql") return;
#ifdef TANDEM_HAS_POSTGRESQL
    postgresql::extend(extensions, server.app);
#else
    throw spec::UsageError(
        "this build has no PostgreSQL support; run: sudo apt-get install libpq-dev && "
        "scripts/build");
#endif
  });
#ifdef TANDEM_HAS_POSTGRESQL
  registry.jvm_databases["postgresql"] = postgresql::jvm_database;
#endif
}

}  // namespace tandem::app
