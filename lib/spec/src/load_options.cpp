#include <fmt/format.h>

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
      {"arrival", "uniform|poisson", "How the gaps between requests vary (uniform)",
       set_either(spec.arrival, {"uniform", "poisson"})},
      {"think", "DURATION", "Closed load: pause after each reply", set_duration(spec.think)},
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
                              crowd_options(spec), judging_options(spec)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace tandem::spec
