#include "report.hpp"

#include <sys/mman.h>

#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "../diagnosis.hpp"
#include "tandem/spec/error.hpp"
#include "wire.hpp"

namespace tandem::load {
namespace {

Figures& figures_of(Figures& figures) { return figures; }

/// One list for both directions. The series, the objective and the capacity are made after merging.
void carry(auto& wire, RankReport& report) {
  Result& r = report.result;
  std::size_t routes = r.routes.size();
  bool slow = r.slow_clients.has_value();
  wire(report.diagnostics, report.slices, report.late, figures_of(r), r.duration, r.quickest,
       r.status, r.io_errors, r.connections_opened, r.connections_starved, r.read_bytes,
       r.sent_bytes, r.idle_connections, r.generator, r.interrupted, r.unfinished, r.valid,
       r.problems, r.obstacle, r.tls, routes, slow);
  r.routes.resize(routes);
  for (RouteResult& route : r.routes) {
    wire(figures_of(route), route.name, route.background, route.sample);
  }
  if (!slow) return;
  SlowClients& clients = r.slow_clients ? *r.slow_clients : r.slow_clients.emplace();
  wire(figures_of(clients), clients.clients, clients.unfinished, clients.read_bytes,
       clients.sent_bytes);
}

void add_bystanders_of_rank(Result& total, const Result& part) {
  if (const auto& slow = part.slow_clients) {
    SlowClients& sum = total.slow_clients ? *total.slow_clients : total.slow_clients.emplace();
    sum.merge(*slow);
    sum.clients += slow->clients;
    sum.unfinished += slow->unfinished;
    sum.read_bytes += slow->read_bytes;
    sum.sent_bytes += slow->sent_bytes;
  }
  if (const auto& idle = part.idle_connections) {
    const IdleConnections sum = total.idle_connections.value_or(IdleConnections{});
    total.idle_connections = {sum.asked + idle->asked, sum.held + idle->held};
  }
}

void add_rank(Result& total, const Result& part) {
  total.merge(part);
  total.duration = std::max(total.duration, part.duration);
  if (part.quickest.value_or(never) < total.quickest.value_or(never)) {
    total.quickest = part.quickest;
  }
  for (const auto& [status, count] : part.status) total.status[status] += count;
  for (const auto& [cause, count] : part.io_errors) total.io_errors[cause] += count;
  total.connections_opened += part.connections_opened;
  total.connections_starved += part.connections_starved;
  total.read_bytes += part.read_bytes;
  total.sent_bytes += part.sent_bytes;
  total.interrupted = total.interrupted || part.interrupted;
  if (part.tls) (total.tls ? *total.tls : total.tls.emplace()).merge(*part.tls);
  if (total.obstacle.empty()) total.obstacle = part.obstacle;
  total.unfinished += part.unfinished;
  total.generator.threads += part.generator.threads;
  total.generator.cpu_share = std::max(total.generator.cpu_share, part.generator.cpu_share);
  total.generator.lateness.merge(part.generator.lateness);
  total.generator.waited_for_connection += part.generator.waited_for_connection;
  total.generator.waited_for_handshakes += part.generator.waited_for_handshakes;
  total.routes.resize(part.routes.size());
  for (std::size_t i = 0; i < part.routes.size(); ++i) {
    RouteResult& route = total.routes[i];
    route.merge(part.routes[i]);
    route.name = part.routes[i].name;
    route.background = part.routes[i].background;
    if (!route.sample) route.sample = part.routes[i].sample;
  }
  add_bystanders_of_rank(total, part);
}

std::vector<Interval> merged_series(Duration step, Duration window,
                                    const std::vector<RankReport>& reports) {
  Timeline timeline(step, reports.size());
  std::size_t longest = 0;
  for (const RankReport& report : reports) longest = std::max(longest, report.slices.size());
  for (std::size_t index = 0; index < longest; ++index) {
    for (std::size_t rank = 0; rank < reports.size(); ++rank) {
      const std::vector<PackedSlice>& slices = reports[rank].slices;
      const PackedSlice slice = index < slices.size() ? slices[index] : PackedSlice{};
      timeline.post(rank, {slice.ok, slice.errors, stats::Histogram::unpack(slice.latency)});
    }
  }
  return timeline.finish(window);
}

/// One rank's trouble can vanish in the sum, and spoils it all the same.
void check_rank(Result& total, const RankReport& report, std::size_t rank, Duration warmup) {
  const bool missed_start =
      report.late > warmup + std::max<Duration>(total.duration / 50, std::chrono::milliseconds(2));
  if (!total.valid || (report.result.valid && !missed_start)) return;
  total.valid = false;
  total.generator.limit = missed_start ? Limit::lateness : report.result.generator.limit;
  total.problems.push_back(
      missed_start ? fmt::format("Rank {} started {} after the others: add a --warmup.", rank,
                                 spec::format_duration(report.late))
                   : fmt::format("Rank {}: {}", rank, fmt::join(report.result.problems, " ")));
}

}  // namespace

spec::LoadSpec part_for_rank(spec::LoadSpec whole, std::size_t rank, std::size_t ranks) {
  const auto part = [&](std::uint64_t total) { return part_of(total, rank, ranks); };
  whole.connections = part(spec::connections_of(whole));
  whole.slow_clients = part(whole.slow_clients);
  whole.idle_connections = part(whole.idle_connections);
  if (whole.requests && !spec::is_open_load(whole)) whole.requests = part(*whole.requests);
  whole.seed += std::uint64_t{rank} << 32;
  whole.rank = rank;
  whole.ranks = ranks;
  return whole;
}

Result merge_reports(const spec::LoadSpec& whole, const std::vector<RankReport>& reports) {
  Result total;
  total.http2 = whole.http2;
  Diagnostics diagnostics;
  for (const RankReport& report : reports) {
    add_rank(total, report.result);
    diagnostics.usage.add(report.diagnostics.usage);
    diagnostics.throttled = std::max(diagnostics.throttled, report.diagnostics.throttled);
    diagnostics.shortages += report.diagnostics.shortages;
    diagnostics.http2 += report.diagnostics.http2;
    diagnostics.stray_replies += report.diagnostics.stray_replies;
    diagnostics.encoded_bad_bodies += report.diagnostics.encoded_bad_bodies;
    diagnostics.passed_over += report.diagnostics.passed_over;
  }
  // Rates add up only over one window, and a number of requests gives each rank its own.
  if (whole.requests) set_goodputs(total);
  total.series = merged_series(spec::interval_of(whole), total.duration, reports);
  if (whole.slo) total.slo = check_slo(*whole.slo, total);
  diagnose(whole, diagnostics, total);
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    check_rank(total, reports[rank], rank, whole.warmup);
  }
  return total;
}

std::string encode(const spec::LoadSpec& spec) {
  std::ostringstream authorities;
  if (!spec.cacert.empty() && !(authorities << std::ifstream(spec.cacert).rdbuf())) {
    throw spec::UsageError(fmt::format("cannot read '{}'", spec.cacert));
  }
  wire::Writer writer;
  writer(spec, authorities.str());
  return std::move(writer.text);
}

std::string encode(RankReport report) {
  wire::Writer writer;
  carry(writer, report);
  return std::move(writer.text);
}

RankLoad decode_load(std::string_view text) {
  RankLoad load;
  std::string authorities;
  wire::Reader reader(text);
  reader(load.spec, authorities);
  if (load.spec.cacert.empty()) return load;
  load.cacert.reset(::memfd_create("cacert", MFD_CLOEXEC));
  load.spec.cacert = fmt::format("/proc/self/fd/{}", load.cacert.get());
  std::ofstream(load.spec.cacert) << authorities;
  return load;
}

RankReport decode_report(std::string_view text) {
  RankReport report;
  wire::Reader reader(text);
  carry(reader, report);
  return report;
}

std::string build_mark() {
  return fmt::format("{}/{}/{}", TANDEM_VERSION, encode(spec::LoadSpec{}).size(),
                     encode(RankReport{}).size());
}

}  // namespace tandem::load
