#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/journey.hpp"
#include "tandem/spec/load_request.hpp"
#include "tandem/spec/load_slo.hpp"
#include "tandem/spec/option.hpp"
#include "tandem/spec/units.hpp"

namespace tandem::replay {
struct Recording;
}

namespace tandem::spec {

enum class Engine { native, wrk };
enum class Arrival { uniform, poisson };

/// A stretch in which the rate, or the number of users, moves evenly from `from` to `to`.
struct Stage {
  Duration duration{};
  double from = 0;
  double to = 0;
};

/// `2s:1k, 500ms:10k, 5s:1k..5k`: a step, a spike and a ramp.
std::vector<Stage> parse_stages(std::string_view text, Source source);

/// A connection for `host` and `port` goes elsewhere. What is empty or 0 matches any, or stays.
struct ConnectTo {
  std::string host;
  std::uint16_t port = 0;
  std::string to_host;
  std::uint16_t to_port = 0;
};

/// All that the load generator can be told. What is absent takes the default of the functions
/// below.
struct LoadSpec {
  std::string url;
  RequestSpec request;           ///< The only request, or what the entries of `mix` inherit.
  std::vector<RequestSpec> mix;  ///< Drawn by weight, as are the journeys.
  std::vector<Journey> journeys;
  std::vector<DataFile> data;
  bool cookies = false;  ///< For `mix`, as is `follow_redirects`: a journey has its own settings.
  bool follow_redirects = false;
  bool compressed = false;

  static constexpr double max_speed = std::numeric_limits<double>::infinity();
  std::string replay;  ///< A file of recorded requests, in place of the mix.
  double speed = 1;
  bool replay_writes = false;
  std::shared_ptr<const tandem::replay::Recording> recording;  ///< See `load::with_recording`.

  std::optional<std::size_t> connections;
  std::optional<std::size_t> threads;
  std::size_t pipeline = 1;
  bool no_keepalive = false;
  bool http2 = false;
  std::size_t streams = 1;
  std::string cacert;  ///< Empty: the system's. It and `insecure` matter for https alone.
  bool insecure = false;
  std::string cert;  ///< The client's own. It holds the key too if `key` is empty.
  std::string key;
  std::vector<ConnectTo> connect_to;
  std::string unix_socket;

  Duration warmup{};
  std::optional<Duration> duration;  ///< At most one of `duration`, `requests` and the stages.
  std::optional<std::uint64_t> requests;
  std::vector<Stage> stages;
  std::vector<Stage> user_stages;
  std::optional<double> rate;
  bool hold_connections = false;
  Arrival arrival = Arrival::uniform;
  Duration think{};  ///< With `think_spread`, a Pause.
  Duration think_spread{};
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
  std::uint64_t first_number = 0;  ///< Of `{seq}` and rows, so that a load can go on from another.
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
/// Closed load: the most clients at once.
std::size_t users_of(const LoadSpec& spec);
/// Open load: how many requests, or journeys, fall due, with those of the warm-up.
double arrivals_of(const LoadSpec& spec);
/// The requests that one connection may have under way: its pipeline, or its streams.
std::size_t depth_of(const LoadSpec& spec);
/// The length of the window; absent where a number of requests or a recording's end ends it.
std::optional<Duration> window_of(const LoadSpec& spec);
Duration interval_of(const LoadSpec& spec);

/// What the normal clients send, and what the slow ones do, with all that is inherited filled in:
/// `name`, `method` and `expect_status` are never empty. An empty `path` is the URL's own.
std::vector<RequestSpec> requests_of(const LoadSpec& spec);
std::vector<RequestSpec> slow_requests_of(const LoadSpec& spec);

/// Whether it holds a variable that is no number. `url` stands in for an empty path.
bool has_named_values(const RequestSpec& request, std::string_view url);
/// Whether the normal clients keep anything from one request to the next, or come and go.
bool has_users(const LoadSpec& spec);
/// Whether short loads one after another would be another load: its users would start anew in each.
bool needs_whole_window(const LoadSpec& spec);
/// Whether each arrival takes a row that no later load may send to the same server again.
bool uses_up_rows(const LoadSpec& spec);
/// The mean time spent thinking in one pass, for the journey where that is longest.
Duration pauses_of(const LoadSpec& spec);
/// What such users do, filled in like `requests_of`: first each route as a journey of one request.
std::vector<Journey> journeys_of(const LoadSpec& spec);

}  // namespace tandem::spec
