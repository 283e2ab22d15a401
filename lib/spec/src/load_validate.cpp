#include "load_validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/load.hpp"

namespace tandem::spec {
namespace {

constexpr double highest_load_rate = 1e9;
constexpr Duration longest_load_time = std::chrono::hours(24 * 30);

void validate_times(const LoadSpec& spec) {
  refuse_load_if(spec.duration && spec.requests, "give either --duration or --requests, not both");
  refuse_load_if(
      !spec.stages.empty() && (spec.duration || spec.requests || spec.rate),
      "--stages sets the rate and the length: leave out --rate, --duration and --requests");
  for (const Stage& stage : spec.stages.empty() ? spec.user_stages : spec.stages) {
    refuse_load_if(stage.duration <= Duration::zero() || stage.duration > longest_load_time,
                   fmt::format("each of the --{}stages must last more than 0s and at most 30 days",
                               spec.stages.empty() ? "user-" : ""));
  }
  const auto window = window_of(spec);
  refuse_load_if(window && *window <= Duration::zero(), "--duration must be more than 0s");
  refuse_load_if(spec.timeout <= Duration::zero(), "--timeout must be more than 0s");
  refuse_load_if(
      std::max({window.value_or(Duration{}), spec.warmup, spec.timeout, spec.think,
                interval_of(spec)}) > longest_load_time,
      "the duration, warm-up, timeout, think time and interval may each be at most 30 days");
  refuse_load_if(interval_of(spec) < std::chrono::milliseconds(1),
                 "--interval must be at least 1ms");
  refuse_load_if(window && *window / interval_of(spec) > 100'000,
                 "--interval is too short: the time series may have at most 100,000 steps");
}

void validate_pace(const LoadSpec& spec) {
  double peak = spec.rate.value_or(0);
  for (const Stage& stage : spec.stages) peak = std::max({peak, stage.from, stage.to});
  refuse_load_if((spec.rate || !spec.stages.empty()) && !(peak > 0),
                 "the rate must be more than 0");
  refuse_load_if(peak > highest_load_rate, "the rate may be at most 1,000,000,000 a second");
  const bool thinks = spec.think > Duration::zero();
  // Only the file can tell whether it has times.
  refuse_load_if(is_open_load(spec) && thinks && (spec.replay.empty() || spec.recording),
                 "--think is for closed load: with a rate, the schedule says when to send");
  refuse_load_if(spec.arrival == Arrival::poisson && !is_open_load(spec) && !thinks,
                 "--arrival poisson needs --rate, --stages or --think");
  refuse_load_if(spec.arrival == Arrival::poisson && spec.think_spread > Duration::zero(),
                 "a range of --think is drawn evenly: leave out --arrival poisson");
  refuse_load_if(
      spec.hold_connections && (!is_open_load(spec) || !spec.connections || spec.no_keepalive),
      "--hold-connections needs a rate and --connections that stay open");
  refuse_load_if(spec.hold_connections && !spec.find_capacity && spec.journeys.empty() &&
                     spec.replay.empty() &&
                     arrivals_of(spec) < static_cast<double>(connections_of(spec)),
                 "--hold-connections opens each connection with a request, and this load has fewer "
                 "requests than connections: lengthen --warmup");
  refuse_load_if(spec.pipeline > 1 && spec.no_keepalive,
                 "--pipeline needs connections that stay open: leave out --no-keepalive");
  refuse_load_if(spec.find_capacity && !spec.slo,
                 "--find-capacity needs an objective, such as --slo 'p99<50ms'");
  refuse_load_if(
      spec.find_capacity && (spec.requests || !spec.stages.empty()),
      "--find-capacity holds each rate for --duration: leave out --requests and --stages");
}

void validate_protocol(const LoadSpec& spec) {
  refuse_load_if(!spec.key.empty() && spec.cert.empty(), "--key needs --cert");
  refuse_load_if(!spec.unix_socket.empty() && !spec.connect_to.empty(),
                 "give either --unix-socket or --connect-to, not both");
  refuse_load_if(spec.streams > 1 && !spec.http2, "--streams needs --http2");
  refuse_load_if(spec.pipeline > 1 && spec.http2,
                 "--pipeline is for HTTP/1.1: with --http2, use --streams");
  refuse_load_if(spec.streams > 1 && spec.no_keepalive,
                 "--streams needs connections that stay open: leave out --no-keepalive");
  refuse_load_if(!is_open_load(spec) && connections_of(spec) * spec.streams > 1'000'000,
                 "--connections times --streams may be at most 1,000,000");
}

void wrk_cannot(bool asked, std::string_view what) {
  refuse_load_if(asked,
                 fmt::format("wrk cannot do {}: leave it out, or use --engine native", what));
}

// The two bindings below name every member, so that a new one does not compile until it is either
// refused here or honoured in clients/wrk.

void validate_request_for_wrk(const RequestSpec& request) {
  const auto& [name, method, path, headers, body, expect_status, expect_body, weight, slow,
               background] = request;
  // wrk is given the bytes of path, headers and body. The last three matter only in a mix.
  wrk_cannot(method == "HEAD", "--method HEAD (it waits for a body)");
  wrk_cannot(!expect_body.empty(), "--expect-body");
  wrk_cannot(!expect_status.empty(), "--expect-status");
}

void validate_for_wrk(const LoadSpec& spec) {
  const auto& [url, request, mix, journeys, data, cookies, follow_redirects, compressed, replay,
               speed, replay_writes, recording, connections, threads, pipeline, no_keepalive, http2,
               streams, cacert, insecure, cert, key, connect_to, unix_socket, warmup, duration,
               requests, stages, user_stages, rate, hold_connections, arrival, think, think_spread,
               timeout, interval, idle_connections, slow_clients, read_rate, send_rate, slo,
               find_capacity, seed, engine, launcher, rank, ranks, first_number] = spec;
  // Honoured: compressed, connections, pipeline, no_keepalive, insecure and slo. Without effect but
  // for an option that is refused: data, speed, replay_writes, recording, key, hold_connections,
  // think_spread, streams, arrival, read_rate, send_rate, seed, rank, ranks and first_number.
  const auto has_fraction = [](Duration time) {
    return (time % std::chrono::seconds(1)).count() != 0;
  };
  wrk_cannot(!journeys.empty(), "journeys");
  wrk_cannot(!replay.empty(), "--replay");
  wrk_cannot(cookies, "--cookies");
  wrk_cannot(follow_redirects, "--follow-redirects");
  wrk_cannot(!user_stages.empty(), "--user-stages");
  wrk_cannot(!cert.empty(), "--cert");
  wrk_cannot(!connect_to.empty(), "--connect-to");
  wrk_cannot(!unix_socket.empty(), "--unix-socket");
  wrk_cannot(http2, "--http2");
  wrk_cannot(!cacert.empty(), "--cacert (it checks no certificate)");
  wrk_cannot(!launcher.empty(), "ranks (--launcher)");
  wrk_cannot(find_capacity, "--find-capacity");
  wrk_cannot(rate.has_value(), "open load (--rate)");
  wrk_cannot(!stages.empty(), "--stages");
  wrk_cannot(requests.has_value(), "a number of requests (--requests)");
  wrk_cannot(think > Duration::zero(), "--think");
  wrk_cannot(slow_clients > 0, "--slow-clients");
  wrk_cannot(idle_connections > 0, "--idle-connections");
  wrk_cannot(interval.has_value(), "a time series (--interval)");
  const std::vector<RequestSpec> sent = requests_of(spec);
  wrk_cannot(sent.size() > 1, "a mix of requests (--route)");
  validate_request_for_wrk(request);
  for (const RequestSpec& entry : mix) validate_request_for_wrk(entry);
  wrk_cannot(has_variables(sent[0]) || split_template(url).size() > 1,
             "values that vary ({seq}, {random})");
  wrk_cannot(has_fraction(duration.value_or(Duration{})), "a --duration that is not whole seconds");
  wrk_cannot(has_fraction(warmup), "a --warmup that is not whole seconds");
  wrk_cannot(has_fraction(timeout), "a --timeout that is not whole seconds");
  refuse_load_if(connections_of(spec) % threads.value_or(1) != 0,
                 "wrk would drop some connections: make --connections a multiple of --threads");
}

}  // namespace

void refuse_load_if(bool wrong, std::string_view message) {
  if (wrong) throw UsageError(std::string(message));
}

void validate_request(const RequestSpec& request) {
  refuse_load_if(!std::isfinite(request.weight) || request.weight <= 0,
                 fmt::format("the weight of {} must be more than 0", request.name));
  refuse_load_if(!http::is_token(request.method),
                 fmt::format("'{}' is not an HTTP method", request.method));
  refuse_load_if(!request.path.empty() && !request.path.starts_with('/'),
                 fmt::format("the path '{}' must start with /", request.path));
  refuse_load_if(request.method == "HEAD" && !request.expect_body.empty(),
                 "--expect-body cannot hold for HEAD, whose replies have no body");
  const Body none;
  const Body& body = request.body ? *request.body : none;
  for (const Header& header : request.headers) {
    parse_header(header.name + ':' + header.value);
    refuse_load_if(http::equals_ignoring_case(header.name, "Content-Length") &&
                       (header.value != std::to_string(body.bytes().size()) ||
                        (!body.verbatim() && split_template(body.bytes()).size() > 1)),
                   "the header Content-Length does not match the body: leave it out");
    refuse_load_if(
        http::equals_ignoring_case(header.name, "Transfer-Encoding"),
        "leave out the header Transfer-Encoding: a body is sent with its Content-Length");
  }
  has_variables(request);  // Throws for one that is malformed.
}

void validate(const LoadSpec& spec) {
  validate_times(spec);
  validate_pace(spec);
  validate_protocol(spec);
  refuse_load_if(spec.slow_clients > 0 && !spec.read_rate && !spec.send_rate,
                 "--slow-clients needs --read-rate or --send-rate");
  refuse_load_if(spec.mix.size() > 1000, "a mix may have at most 1,000 routes");
  for (const RequestSpec& request : requests_of(spec)) validate_request(request);
  for (const RequestSpec& request : slow_requests_of(spec)) validate_request(request);
  validate_users(spec);
  if (spec.engine == Engine::wrk) validate_for_wrk(spec);
}

}  // namespace tandem::spec
