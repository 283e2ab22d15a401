#pragma once

#include <map>
#include <tuple>

#include "tandem/app/application.hpp"
#include "tandem/spec/error.hpp"

// clang-format off
namespace tandem::blocking { struct Extensions; }
namespace tandem::reactive { struct Extensions; }
namespace tandem::messaging { class Binder; struct BinderOptions; struct UserFunctions; }
// clang-format on

namespace tandem::app {

struct BackendRegistry;

/// What a backend is told of a server that is about to serve.
struct BackendContext {
  Application& app;
  std::string url;  ///< Where it listens.
  const messaging::UserFunctions& user;
  const BackendRegistry& registry;
};

/// How a Spring model reaches a database.
struct JvmDatabase {
  /// Its parameters are bound as text.
  struct Statement {
    std::string jdbc;
    std::vector<std::size_t> order;  ///< The parameter of each `?` in `jdbc`, from 0.
    std::string r2dbc;
  };
  std::map<std::string, std::string> properties;  ///< Spring's, with the password.
  std::map<std::string, Statement> statements;    ///< By the `sql` of a query step.
};

/// What the backends add to a server.
struct BackendRegistry {
  template <class Extensions>
  using Extenders = std::vector<void (*)(Extensions&, const BackendContext&)>;

  std::tuple<Extenders<blocking::Extensions>, Extenders<reactive::Extensions>> extenders;
  std::map<std::string, std::unique_ptr<messaging::Binder> (*)(messaging::BinderOptions)> binders;
  /// By the kind of database. The Spring models refuse a kind that is not here.
  std::map<std::string, JvmDatabase (*)(const spec::ServerSpec&)> jvm_databases;

  /// `extend` is a lambda that takes either side's extensions, so that no backend serves only one.
  /// Its state lives in its handlers, which are destroyed once the loops have stopped, and before
  /// the loops are. If it is asked for and was not built, it throws spec::UsageError, naming the
  /// package to install.
  void add(auto extend) {
    std::apply([&](auto&... side) { (side.push_back(extend), ...); }, extenders);
  }
};

/// Starts the backends for one side. Throws spec::UsageError for a binder that none has.
template <class Extensions>
Extensions start_backends(const BackendContext& server) {
  const spec::ServerSpec& settings = server.app.spec();
  if (!server.registry.binders.contains(settings.binder)) {
    throw spec::UsageError("no backend of this server has the binder " + settings.binder);
  }
  Extensions extensions;
  for (const auto extend :
       std::get<BackendRegistry::Extenders<Extensions>>(server.registry.extenders)) {
    extend(extensions, server);
  }
  return extensions;
}

}  // namespace tandem::app
