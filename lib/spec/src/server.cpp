#include "tandem/spec/server.hpp"

#include <limits>

#include "tandem/spec/backend.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::spec {
namespace {

template <class Enum>
Option::Setter set_named(auto& field, std::span<const std::string_view> names) {
  return [&field, names](std::string_view text, Source) {
    field = static_cast<Enum>(parse_choice(text, names));
  };
}

Option::Setter set_server_timeout(Duration& field) {
  return [&field](std::string_view text, Source source) {
    field = parse_duration(text, source);
    if (field == Duration::zero()) throw UsageError("a timeout must be above zero");
  };
}

Option::Setter add_jvm_option(std::vector<std::string>& options) {
  return [&options](std::string_view text, Source) {
    if (!text.starts_with('-')) {
      throw UsageError("a JVM option starts with a dash; a Spring property is -Dname=value");
    }
    options.emplace_back(text);
  };
}

}  // namespace

Options server_options(ServerSpec& spec, const BackendRegistry& backends) {
  static constexpr std::array<std::string_view, 2> io_names = {"nonblocking", "blocking"};
  static constexpr std::array<std::string_view, 3> file_modes = {"read", "mmap", "sendfile"};
  static constexpr std::array<std::string_view, 3> repositories = {"nonblocking", "bridged",
                                                                   "blocking"};
  const auto binders = names_in(backends.binders, &BinderKind::name);
  const std::string products = list_choices(names_in(backends.databases, &DatabaseKind::product));
  constexpr std::uint64_t most = 1'000'000;
  return {
      {"model", "MODEL", list_choices(model_names), set_named<Model>(spec.model, model_names)},
      {"host", "ADDRESS", "Where to listen (127.0.0.1)", set_text(spec.host)},
      {"port", "PORT", "0 picks a free one (8080)", set_count(spec.port, 0, 65535)},
      {"cert", "FILE", "Serve TLS with this PEM certificate and its chain", set_text(spec.cert)},
      {"key", "FILE", "The PEM key of --cert", set_text(spec.key)},
      {"loops", "N", "Event loops (one a CPU)", set_count(spec.loops, 1, 1024)},
      {"pool", "N", "Worker threads of blocking, offload and spring-mvc (200)",
       set_count(spec.pool, 1, most)},
      {"queue", "N", "Most requests that wait for a worker (no bound)",
       set_count(spec.queue, 0, most)},
      {"shed", "", "Answer 503 while pool + queue requests are in progress", set_flag(spec.shed)},
      {"fanout-pool", "N", "Threads for the branches of parallel steps (no bound)",
       set_count(spec.fanout_pool, 1, most)},
      {"offload-pool", "N", "Threads for blocking calls taken off a loop (no bound)",
       set_count(spec.offload_pool, 1, most)},
      {"client-connections", "N", "Connections to the backend (no bound)",
       set_count(spec.client_connections, 1, most)},
      {"io", "MODE", "Who moves bodies in offload: nonblocking (the loop) or blocking (the pool)",
       set_named<bool>(spec.blocking_io, io_names)},
      {"backend", "URL", "The tandem-server that call steps reach", set_text(spec.upstream)},
      {"database", "",
       "Serve the database routes from the " + products + " that TANDEM_DATABASE names",
       set_flag(spec.database)},
      {"database-pool", "N", "Connections to the database (10)",
       set_count(spec.database_pool, 1, 500)},
      {"database-pipeline", "", "Send a request's statements without waiting for each",
       set_flag(spec.database_pipeline)},
      {"repository", "WAY",
       "How a reactive model queries: nonblocking (the default), bridged or blocking",
       set_named<Repository>(spec.repository, repositories)},
      {"binder", "NAME", "What carries messages: " + list_choices(binders, " (the default)"),
       set_choice(spec.binder, binders)},
      {"backend-cacert", "FILE", "Certificates to trust for an https backend (the system's)",
       set_text(spec.upstream_cacert)},
      {"backend-insecure", "", "Check neither the backend's certificate nor its host name",
       set_flag(spec.upstream_insecure)},
      {"files", "DIR", "Serve this folder under /files/", set_text(spec.files)},
      {"file-mode", "MODE", "read, mmap or sendfile (sendfile)",
       set_named<FileMode>(spec.file_mode, file_modes)},
      {"max-header", "SIZE", "Largest request head (16KiB)", set_size(spec.max_header)},
      {"max-body", "SIZE", "Largest request body (1GiB)", set_size(spec.max_body)},
      {"max-streams", "N", "Most streams open on one HTTP/2 connection (1000)",
       set_count(spec.max_streams, 1, most)},
      {"idle-timeout", "DURATION", "Close a connection that is idle this long (75s)",
       set_server_timeout(spec.idle_timeout)},
      {"io-timeout", "DURATION", "Time for a whole head, or for a body to move at all (30s)",
       set_server_timeout(spec.io_timeout)},
      {"drain-timeout", "DURATION", "Time that requests get after SIGTERM (10s)",
       set_duration(spec.drain_timeout)},
      {"seed", "N", "Seed of the steps' random times and failures (1)",
       set_count(spec.seed, 0, std::numeric_limits<std::uint64_t>::max())},
      {"trace", "", "Print which thread runs each step", set_flag(spec.trace)},
      {"jvm-options", "OPTION", "For the JVM of a Spring model, such as -Xmx2g or -Dproperty=value",
       add_jvm_option(spec.jvm_options), '\0', true},
  };
}

}  // namespace tandem::spec
