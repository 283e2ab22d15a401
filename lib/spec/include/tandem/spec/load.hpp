#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/load_request.hpp"
#include "tandem/spec/load_slo.hpp"
#include "tandem/spec/option.hpp"
#include "tandem/spec/units.hpp"

namespace tandem::spec {

enum class Engine { native, wrk };
enum class Arrival { uniform, poisson };

/// A stretch of open load whose rate, in requests a second, moves evenly from `from` to `to`.
struct Stage {
  Duration duration{};
  double from = 0;
  double to = 0;
};

/// `2s:1k, 500ms:10k, 5s:1k..5k`: a step, a spike and a ramp.
std::vector<Stage> parse_stages(std::string_view text, Source source);

/// All that the load generator can be told. What is absent takes the default of the functions
/// below.
struct LoadSpec {
  std::string url;
  RequestSpec request;           ///< The only request, or what the entries of `mix` inherit.
  std::vector<RequestSpec> mix;  ///< Drawn by weight.

  std::optional<std::size_t> connections;
  std::optional<std::size_t> threads;
  std::size_t pipeline = 1;
  bool no_keepalive = false;
  bool http2 = false;
  std::size_t streams = 1;
  std::string cacert;  ///< Empty: the system's. It and `insecure` matter for https alone.
  bool insecure = false;

  Duration warmup{};
  std::optional<Duration> duration;  ///< At most one of `duration`, `requests` and `stages`.
  std::optional<std::uint64_t> requests;
  std::vector<Stage> stages;
  std::optional<double> rate;
  Arrival arrival = Arrival::uniform;
  Duration think{};
  Duration timeout = std::chrono::seconds(10);
  std::optional<Duration> interval;  ///< Of the time series.

  std::size_t idle_connections = 0;  ///< Beside the load: one request each, then silent.
  std::size_t slow_clients = 0;
  std::optional<std::uint64_t> read_rate;  ///< Bytes a second for each slow client.
  std::optional<std::uint64_t> send_rate;

  std::optional<Slo> slo;
  bool find_capacity = false;
  std::uint64_t seed = 1;
  Engine engine = Engine::native;

  std::string launcher;  ///< `mpirun ...` or `srun ...`. Empty: this process makes the load.
  std::size_t rank = 0;  ///< Which turns this process takes, at the schedule and at `{seq}`.
  std::size_t ranks = 1;
  std::uint64_t first_number = 0;  ///< Of `{seq}`, so that a load can go on from another.
};

/// The options of `tandem load`, `tandem compare` and a scenario's `[load]` table, bound to `spec`.
/// The URL is not among them.
Options load_options(LoadSpec& spec);

/// Throws UsageError for settings that contradict each other or that the engine cannot honour.
/// It does not look at the URL, which a scenario learns only once its server is up.
void validate(const LoadSpec& spec);

/// Whether requests fall due on a schedule, rather than when a connection's last reply has come.
bool is_open_load(const LoadSpec& spec);
/// The most connections that the normal clients hold at once.
std::size_t connections_of(const LoadSpec& spec);
/// The requests that one of them may have under way: its pipeline, or its streams.
std::size_t depth_of(const LoadSpec& spec);
/// The length of the window; absent where a number of requests ends it.
std::optional<Duration> window_of(const LoadSpec& spec);
Duration interval_of(const LoadSpec& spec);

/// What the normal clients send, and what the slow ones do, with all that is inherited filled in:
/// `name`, `method` and `expect_status` are never empty. An empty `path` is the URL's own.
std::vector<RequestSpec> requests_of(const LoadSpec& spec);
std::vector<RequestSpec> slow_requests_of(const LoadSpec& spec);

}  // namespace tandem::spec
