#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/model.hpp"
#include "tandem/spec/option.hpp"
#include "tandem/spec/service.hpp"
#include "tandem/spec/units.hpp"

namespace tandem::spec {

enum class FileMode { read, mmap, sendfile };

/// How a reactive model reaches the database. The other models' handlers always block.
enum class Repository { nonblocking, bridged, blocking };

struct BackendRegistry;

/// All that `tandem-server` can be told. A bound that is absent is no bound.
struct ServerSpec {
  std::optional<Model> model;
  std::string host = "127.0.0.1";
  std::uint16_t port = 8080;
  std::optional<std::size_t> loops;  ///< Absent: one for each CPU that it may run on.
  std::size_t pool = 200;
  std::optional<std::size_t> queue;
  bool shed = false;
  std::optional<std::size_t> fanout_pool;
  std::optional<std::size_t> offload_pool;
  std::optional<std::size_t> client_connections;
  bool blocking_io = false;
  std::string cert;  ///< With `key`, it serves TLS.
  std::string key;
  std::string upstream;  ///< The server that `call` steps reach.
  std::string upstream_cacert;
  bool upstream_insecure = false;
  bool database = false;  ///< A `query` step implies it.
  std::size_t database_pool = 10;
  bool database_pipeline = false;
  Repository repository = Repository::nonblocking;
  std::string database_setup;  ///< From a scenario's `[database]`, as is the kind.
  std::string database_kind;
  std::string binder;
  std::string files;
  FileMode file_mode = FileMode::sendfile;
  std::uint64_t max_header = std::uint64_t{16} << 10;
  std::uint64_t max_body = std::uint64_t{1} << 30;
  std::uint32_t max_streams = 1000;
  Duration idle_timeout = std::chrono::seconds(75);
  Duration io_timeout = std::chrono::seconds(30);
  Duration drain_timeout = std::chrono::seconds(10);
  std::uint64_t seed = 1;
  bool trace = false;
  std::vector<std::string> jvm_options;
  Service service;
};

/// The options of `tandem-server` and of a scenario's `[server]` table, bound to `spec`.
Options server_options(ServerSpec& spec, const BackendRegistry& backends);

}  // namespace tandem::spec
