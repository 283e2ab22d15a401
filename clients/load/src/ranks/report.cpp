#include "report.hpp"

#include <fmt/ranges.h>

#include "../diagnosis.hpp"
#include "tandem/load/merge.hpp"
#include "tandem/spec/error.hpp"
#include "wire.hpp"

namespace tandem::load {
namespace {

/// Of what a result works out after merging, the leader needs only the rank's own diagnosis.
void carry(auto& wire, auto& report) { wire(report, report.result.valid, report.result.problems); }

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
    merge(total, report.result);
    merge(diagnostics, report.diagnostics);
  }
  total.generator.cpu_share = diagnostics.usage.cpu_share;
  // Only the rank knows how many connections that left it, and it says so itself.
  diagnostics.files_cap_connections = false;
  // Rates add up only over one window, and a number of requests gives each rank its own.
  if (whole.requests || whole.recording) set_goodputs(total);
  total.series = merged_series(spec::interval_of(whole), total.duration, reports);
  if (whole.slo) total.slo = check_slo(*whole.slo, total);
  diagnose(whole, diagnostics, total);
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    check_rank(total, reports[rank], rank, whole.warmup);
  }
  return total;
}

std::string encode(const spec::LoadSpec& spec) {
  wire::Writer writer;
  writer(spec);
  for (const std::string& path : {spec.cacert, spec.cert, spec.key}) {
    if (!path.empty()) writer(std::string(spec::read_whole_file(path, "a PEM file").bytes()));
  }
  return std::move(writer.text);
}

std::string encode(const RankReport& report) {
  wire::Writer writer;
  carry(writer, report);
  return std::move(writer.text);
}

RankLoad decode_load(std::string_view text) {
  RankLoad load;
  wire::Reader reader(text);
  reader(load.spec);
  for (std::string* path : {&load.spec.cacert, &load.spec.cert, &load.spec.key}) {
    if (path->empty()) continue;
    std::string content;
    reader(content);
    *path = load.files.emplace_back(content).path();
  }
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
