#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/results/generator.hpp"
#include "tandem/spec/load.hpp"
#include "tandem/stats/histogram.hpp"

namespace tandem::load {

using spec::Duration;

/// The requests that fell due in the window. Each has one outcome, so the six add up to
/// `scheduled`.
struct Requests {
  std::uint64_t scheduled = 0;
  std::uint64_t ok = 0;
  std::uint64_t bad_status = 0;
  std::uint64_t bad_body = 0;
  std::uint64_t io_error = 0;
  std::uint64_t timeout = 0;
  std::uint64_t unsent = 0;

  std::uint64_t failed() const { return bad_status + bad_body + io_error + timeout + unsent; }
  /// A part of one; zero where nothing was scheduled.
  double error_rate() const;
};

/// What came of some requests: all of them, one route's, or the slow clients'.
struct Figures {
  Requests requests;
  std::uint64_t ok_in_window = 0;  ///< By when the reply came, whenever its request fell due.
  double goodput_rps = 0;
  std::uint64_t body_bytes = 0;
  stats::Histogram latency;     ///< `ok`, and `timeout` and `unsent` at the full timeout.
  stats::Histogram first_byte;  ///< Of final replies with an expected status.
  std::uint64_t events = 0;     ///< Server-sent events.
  stats::Histogram event_gap;   ///< Between two events of one reply.
  std::uint64_t resent = 0;     ///< How often one of `requests` was sent again.
};

/// Both bases are plain aggregates, so whatever members they gain are merged (merge.hpp) and
/// sent between ranks without being listed anywhere.
template <class Own>
struct WithFigures : Figures, Own {};

using Sample = results::ReplySample;

struct RouteDetails {
  std::string name;
  bool background = false;
  std::optional<Sample> sample;
  std::vector<results::ReplyCount> replies;
};
using RouteResult = WithFigures<RouteDetails>;

/// The passes of one journey that started in the window. Those that neither finished nor failed
/// were cut off by its end, or by their user's leaving.
struct JourneyResult {
  std::string name;
  std::uint64_t started = 0;
  std::uint64_t finished = 0;
  std::uint64_t failed = 0;
  stats::Histogram latency;   ///< Of those that finished: the sum over their requests.
  stats::Histogram duration;  ///< The same with the pauses.
};

/// The first reply of a route that failed with a status.
struct Failure {
  std::string route;
  unsigned status = 0;
  bool is_bad_body = false;
  std::string cause;  ///< Empty where the status says it all.
  std::string body;   ///< Its start, as one line without secrets.

  void merge(const Failure& other) {
    if (route.empty()) *this = other;
  }
};

/// What the file of `--replay` held.
struct Replay {
  struct Tally {
    std::string reason;
    std::uint64_t count = 0;
    std::uint64_t first = 0;  ///< The number of the first such line or entry.
  };

  std::uint64_t requests = 0;
  std::vector<Tally> skipped;
  std::vector<Tally> altered;
};

/// The outcomes that came about in one stretch of the window.
struct Interval {
  Duration start{};  ///< From the window's start.
  Duration length{};
  std::uint64_t ok = 0;
  std::uint64_t errors = 0;
  /// Zero where there is no sample.
  Duration p50{};
  Duration p90{};
  Duration p99{};
  Duration max{};
};

struct SlowClientTotals {
  std::size_t clients = 0;
  std::uint64_t unfinished = 0;  ///< Under way when the window ended; not in `requests`.
  std::uint64_t read_bytes = 0;
  std::uint64_t sent_bytes = 0;
};
using SlowClients = WithFigures<SlowClientTotals>;

struct IdleConnections {
  std::size_t asked = 0;
  std::size_t held = 0;  ///< Answered, and still open at the window's end.
};

/// The normal clients' TLS, the warm-up's too.
struct Tls {
  std::string version;  ///< Empty without a handshake, as are `cipher` and `group`.
  std::string cipher;
  std::string group;
  stats::Histogram handshake;  ///< From sending the hello until requests can follow.
};

using Limit = results::GeneratorLimit;
std::string_view name_of(Limit limit);

struct Generator {
  /// Closed load that is limited by `cpu` is still valid, but its goodput is a lower bound.
  Limit limit = Limit::none;
  std::size_t threads = 0;
  double cpu_share = 0;  ///< Of the window, for the busiest thread.
  /// Open load: how long after its time a request went out, leaving out the wait for a connection.
  stats::Histogram lateness;
  /// Open load: requests that fell due while all connections were busy.
  std::uint64_t waited_for_connection = 0;
  /// Open load: requests that waited for a free connection rather than add a TLS handshake.
  std::uint64_t waited_for_handshakes = 0;
  Duration stalled{};  ///< How long it did not run when it should have.
};

/// One of the processes that a launcher started.
struct Rank {
  std::string host;
  Duration clock_offset{};  ///< Ahead of the clock of the host that started the launcher.
  Duration clock_error{};   ///< The most by which that offset can be wrong.
  std::uint64_t scheduled = 0;
  double cpu_share = 0;
};

struct ClockSkew {
  Duration skew{};   ///< Between the two ranks whose clocks are furthest apart.
  Duration error{};  ///< The most by which that can be wrong.
};
/// There must be a rank.
ClockSkew clock_skew_of(const std::vector<Rank>& ranks);

struct SloOutcome {
  struct Term {
    spec::SloTerm term;
    std::optional<double> measured;  ///< In the unit of the term's limit. Absent: no sample.
    bool met = false;
  };
  std::vector<Term> terms;
  bool met = false;
};

struct Capacity {
  struct Step {
    double rate = 0;
    double goodput_rps = 0;
    Duration p99{};
    double error_rate = 0;
    bool met = false;
  };
  double rps = 0;            ///< Zero where no rate met the objective.
  bool lower_bound = false;  ///< The search ended before the server gave out.
  std::vector<Step> steps;
};

/// What the threads and the ranks of a run each have their part of.
struct Totals {
  std::optional<Tls> tls;
  Duration duration{};
  /// The least latency of an ok reply, the warm-up's too: the nearest there is to an unloaded one.
  std::optional<Duration> quickest;
  std::map<unsigned, std::uint64_t> status;
  std::map<std::string, std::uint64_t> io_errors;  ///< By cause.
  std::uint64_t connections_opened = 0;            ///< In the warm-up too.
  std::uint64_t connections_starved = 0;
  std::uint64_t numbers_used = 0;  ///< No `{seq}` got this far past its first number.
  std::uint64_t read_bytes = 0;    ///< In the window, heads and all, as is `sent_bytes`.
  std::uint64_t sent_bytes = 0;
  std::vector<RouteResult> routes;
  std::vector<JourneyResult> journeys;
  std::map<std::string, Failure> failures;  ///< In the order of the routes.
  stats::Histogram from_send;               ///< Open load: of `ok`, from when the request went out.
  std::uint64_t without_row = 0;            ///< Users for whom no unique row was left.
  std::optional<SlowClients> slow_clients;
  std::optional<IdleConnections> idle_connections;
  Generator generator;
  bool interrupted = false;
  std::uint64_t unfinished = 0;  ///< Under way at the interruption; not in `requests`.
  /// Among the problems, one that trying again cannot mend, such as a certificate not trusted.
  std::string obstacle;
};

/// A run's result. Its figures are those of all the normal clients, and its own members are worked
/// out after the parts have been merged. From wrk there are only `duration`, `goodput_rps`,
/// `latency`, `generator`'s limit, threads and CPU, and `requests` without `bad_body` and `unsent`.
/// Its `scheduled` is the sum of the outcomes that it saw.
struct Result : WithFigures<Totals> {
  spec::Engine engine = spec::Engine::native;
  bool http2 = false;
  std::vector<Interval> series;
  std::vector<Rank> ranks;  ///< Empty without a launcher.
  std::optional<Replay> replay;
  std::optional<SloOutcome> slo;
  std::optional<Capacity> capacity;
  bool valid = true;
  std::vector<std::string> problems;
};

/// Works out each `goodput_rps` from `ok_in_window` and the duration.
void set_goodputs(Result& result);

/// Adds a problem if the window is under twenty times the quickest reply.
void note_short_window(Result& result);

SloOutcome check_slo(const spec::Slo& slo, const Figures& figures);

}  // namespace tandem::load
