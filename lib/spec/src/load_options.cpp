#include <fmt/format.h>

#include <re2/re2.h>

#include <array>
#include <utility>

#include "tandem/spec/error.hpp"
#include "tandem/spec/load.hpp"
#include "tandem/spec/reading/load_text.hpp"

namespace tandem::spec {
namespace {

constexpr std::uint64_t most_load_connections = 1'000'000;

Option::Setter set_byte_rate(std::optional<std::uint64_t>& field) {
  return [&field](std::string_view text, Source) {
    if (text.ends_with("/s")) text.remove_suffix(2);
    field = parse_size(text);
    if (field == 0U) throw UsageError("expected at least one byte a second");
  };
}

Option::Setter add_route(LoadSpec& spec, bool RequestSpec::* mark = nullptr) {
  return [&spec, mark](std::string_view text, Source) {
    RequestSpec& route = spec.mix.emplace_back(parse_route(text));
    if (mark != nullptr) route.*mark = true;
  };
}

template <class Enum>
Option::Setter set_either(Enum& field, std::array<std::string_view, 2> names) {
  return [&field, names](std::string_view text, Source) {
    field = static_cast<Enum>(parse_choice(text, names));
  };
}

Option::Setter set_think(LoadSpec& spec) {
  return [&spec](std::string_view text, Source from) {
    const Pause pause = parse_pause(text, from);
    spec.think = pause.mean;
    spec.think_spread = pause.spread;
  };
}

ConnectTo parse_connect_to(std::string_view text) {
  const std::string half = R"((?:\[([^\]]+)\]|([^:\[\]]*)):(\d*))";
  std::array<std::string, 6> parts;
  auto& [host6, host, port, to_host6, to_host, to_port] = parts;
  if (!RE2::FullMatch(std::string(text), half + ':' + half, &host6, &host, &port, &to_host6,
                      &to_host, &to_port)) {
    throw UsageError("expected HOST:PORT:TO_HOST:TO_PORT, of which any may be empty");
  }
  const auto number = [](const std::string& digits) {
    return static_cast<std::uint16_t>(digits.empty() ? 0 : parse_count_between(digits, 1, 65535));
  };
  return {host6 + host, number(port), to_host6 + to_host, number(to_port)};
}

Options pace_options(LoadSpec& spec) {
  return {
      {"connections", "N", "Connections (10; with a rate, as many as needed up to 10,000)",
       set_count(spec.connections, 1, most_load_connections), 'c'},
      {"threads", "N", "Threads that make the load (up to half the CPUs)",
       set_count(spec.threads, 1, 1024), 't'},
      {"duration", "DURATION", "How long to measure (10s)", set_duration(spec.duration), 'd'},
      {"requests", "N", "Measure this many requests instead",
       set_count(spec.requests, 1, 1'000'000'000'000), 'n'},
      {"rate", "RATE", "Open load: so many requests fall due a second, whatever the server does",
       [&spec](std::string_view text, Source) { spec.rate = parse_rate(text); }, 'R'},
      {"stages", "LIST", "Open load in steps and ramps, as in 5s:1k,1s:10k,10s:1k..5k",
       [&spec](std::string_view text, Source from) { spec.stages = parse_stages(text, from); }},
      {"user-stages", "LIST", "Closed load whose number of users changes, as in 30s:0..5k,1m:5k",
       [&spec](std::string_view text, Source from) {
         spec.user_stages = parse_stages(text, from);
       }},
      {"hold-connections", "", "With a rate: use all the --connections in turn, and keep them open",
       set_flag(spec.hold_connections)},
      {"arrival", "uniform|poisson", "How the gaps between requests vary (uniform)",
       set_either(spec.arrival, {"uniform", "poisson"})},
      {"think", "DURATION", "Closed load: pause after each reply, as in 2s or 1s..3s",
       set_think(spec)},
      {"warmup", "DURATION", "Load that is not measured, before the window (0)",
       set_duration(spec.warmup)},
      {"timeout", "DURATION", "Give a request up this long after it fell due (10s)",
       set_duration(spec.timeout), 'T'},
      {"pipeline", "N", "Requests under way on each connection (1)",
       set_count(spec.pipeline, 1, 1024)},
      {"no-keepalive", "", "A new connection for each request", set_flag(spec.no_keepalive)},
  };
}

Options protocol_options(LoadSpec& spec) {
  return {
      {"http2", "", "HTTP/2: by ALPN for https, by prior knowledge for http", set_flag(spec.http2)},
      {"streams", "N", "With --http2: requests under way on each connection (1)",
       set_count(spec.streams, 1, 100'000)},
      {"cacert", "FILE", "Trust these PEM certificates instead of the system's",
       set_text(spec.cacert)},
      {"insecure", "", "Check neither the certificate nor the host name", set_flag(spec.insecure),
       'k'},
      {"cert", "FILE", "The client's PEM certificate", set_text(spec.cert)},
      {"key", "FILE", "Its PEM key, unless that is in the same file", set_text(spec.key)},
      {"connect-to", "HOST:PORT:TO_HOST:TO_PORT",
       "Connect there instead; the URL still names the host",
       [&spec](std::string_view text, Source) {
         spec.connect_to.push_back(parse_connect_to(text));
       },
       '\0', true},
      {"unix-socket", "FILE", "Connect to this Unix socket instead", set_text(spec.unix_socket)},
      {"cookies", "", "Each user keeps the cookies that it is given", set_flag(spec.cookies)},
      {"follow-redirects", "", "Follow redirects within the URL's origin",
       set_flag(spec.follow_redirects)},
      {"compressed", "", "Ask for gzip, Brotli or zstd", set_flag(spec.compressed)},
  };
}

Options crowd_options(LoadSpec& spec) {
  return {
      {"route", "ROUTE", "Add to a mix of requests: '[WEIGHT] [METHOD] /PATH [BODY|@FILE]'",
       add_route(spec), '\0', true},
      {"background-route", "ROUTE", "The same, but kept out of the totals",
       add_route(spec, &RequestSpec::background), '\0', true},
      {"idle-connections", "N", "Extra connections that make one request and then stay silent",
       set_count(spec.idle_connections, 0, most_load_connections)},
      {"slow-clients", "N", "Extra connections that read or send slowly, reported apart",
       set_count(spec.slow_clients, 0, most_load_connections)},
      {"read-rate", "SIZE", "Bytes a second that each slow client reads",
       set_byte_rate(spec.read_rate)},
      {"send-rate", "SIZE", "Bytes a second that each slow client sends",
       set_byte_rate(spec.send_rate)},
      {"slow-route", "ROUTE", "What the slow clients ask for (the same as the others)",
       add_route(spec, &RequestSpec::slow), '\0', true},
  };
}

Options replay_options(LoadSpec& spec) {
  const auto set_speed = [&spec](std::string_view text, Source) {
    if (text.ends_with('x') && text != "max") text.remove_suffix(1);
    spec.speed = text == "max" ? LoadSpec::max_speed : parse_rate(text);
  };
  return {
      {"replay", "FILE", "Send the requests of an access log, a HAR file or a list of paths",
       set_text(spec.replay)},
      {"speed", "N|max", "Replay so many times as fast, or as closed load (1)", set_speed},
      {"replay-writes", "", "Also replay the methods that change things",
       set_flag(spec.replay_writes)},
  };
}

Options judging_options(LoadSpec& spec) {
  return {
      {"slo", "OBJECTIVE", "Fail unless this holds, as in 'p99<50ms,errors<0.1%'",
       [&spec](std::string_view text, Source) { spec.slo = parse_slo(text); }},
      {"find-capacity", "", "Search for the highest rate that meets --slo",
       set_flag(spec.find_capacity)},
      {"interval", "DURATION", "The step of the time series (1s; 100ms for a window under 10s)",
       set_duration(spec.interval)},
      {"seed", "N", "For arrivals, the mix and random values (1)",
       set_count(spec.seed, 0, UINT64_MAX)},
      {"engine", "native|wrk", "What makes the load (native)",
       set_either(spec.engine, {"native", "wrk"})},
      {"launcher", "COMMAND", "Share the load out among ranks, as in 'mpirun --host one,two'",
       set_text(spec.launcher)},
  };
}

}  // namespace

std::vector<Stage> parse_stages(std::string_view text, Source source) {
  // A pause is a rate that `--rate` has no use for.
  const auto rate = [](std::string_view number) { return number == "0" ? 0 : parse_rate(number); };
  std::vector<Stage> stages;
  for (const std::string_view item : load_text::split_list(text)) {
    const auto halves = load_text::cut(item, ":");
    if (!halves) {
      throw UsageError(
          fmt::format("'{}' is not a stage: expected DURATION:RATE or DURATION:FROM..TO", item));
    }
    const auto [length, rates] = *halves;
    const auto [from, to] = load_text::cut(rates, "..").value_or(std::pair(rates, rates));
    stages.push_back({parse_duration(length, source), rate(from), rate(to)});
  }
  return stages;
}

Options load_options(LoadSpec& spec) {
  Options all = pace_options(spec);
  for (const Options& more : {protocol_options(spec), request_options(spec.request),
                              crowd_options(spec), replay_options(spec), judging_options(spec)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace tandem::spec
