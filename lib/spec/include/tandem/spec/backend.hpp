#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec {

/// What `query` steps can reach.
struct DatabaseKind {
  std::string_view name;                 ///< For `[database] kind`, and of its pool in the results.
  std::string_view product;              ///< As people spell it.
  std::vector<std::string_view> routes;  ///< Built in. A load that asks for one needs a database.
  /// Those in the environment. A user's own server inherits them, and may log them.
  void (*learn_secrets)(Redactor& redactor);
};

/// What can carry messages.
struct BinderKind {
  std::string_view name;
  /// A broker is named in the environment alone, so that its password is in no file, no result and
  /// no list of processes. Null: there is no broker, and the queues end with their process.
  const char* url_variable = nullptr;
};

/// What the backends add to scenarios. The first database and the first binder are the defaults.
struct BackendRegistry {
  std::vector<DatabaseKind> databases;
  std::vector<BinderKind> binders;
  std::vector<std::string> tables;  ///< At the top of a file. Servers are given them.
  /// Each adds its tables to a service that has its routes and resources.
  std::vector<void (*)(document::Reader&, const document::Value& root, Service&)> readers;
  /// Each refuses what the arm's server could do, but a run could not follow to its end.
  std::vector<void (*)(document::Reader&, const document::Value& root, const Arm&,
                       std::string_view metric, const LoadSpec&)>
      checks;

  ServerSpec default_server() const {
    return {.database_kind = std::string(databases.at(0).name),
            .binder = std::string(binders.at(0).name)};
  }
};

}  // namespace tandem::spec
