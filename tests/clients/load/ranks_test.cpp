#include <gtest/gtest.h>

#include <random>

#include "ranks/launcher.hpp"
#include "ranks/report.hpp"

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

TEST(Ranks, MergedFiguresAreThoseOfAllTheSamples) {
  std::mt19937_64 random(1);
  stats::Histogram all;
  std::vector<RankReport> reports;
  for (const Duration::rep scale : {1'000, 70'000'000, 300}) {
    RankReport report;
    report.result.duration = 100ms;
    for (int i = 0; i < 500; ++i) {
      const Duration latency(scale + static_cast<Duration::rep>(random() % (20 * scale)));
      report.result.latency.record(latency);
      all.record(latency);
    }
    report.result.resent = 2;
    report.slices = {{500, 1, report.result.latency.pack()}};
    reports.push_back(decode_report(encode(report)));
  }
  const Result merged = merge_reports({.duration = 100ms}, reports);
  EXPECT_EQ(stats::percentile_text(merged.latency), stats::percentile_text(all));
  EXPECT_EQ(merged.latency.min(), all.min());
  EXPECT_EQ(merged.latency.mean(), all.mean());
  EXPECT_EQ(merged.resent, 6);
  ASSERT_EQ(merged.series.size(), 1);
  EXPECT_EQ(merged.series[0].ok, 1500);
  EXPECT_EQ(merged.series[0].p90, all.percentile(90));
}

TEST(Ranks, EachKindOfMemberIsCarriedAndMergedByItsRule) {
  std::vector<RankReport> reports;
  for (const unsigned n : {1U, 2U}) {
    RankReport report;
    Result& part = report.result;
    part.duration = n * 1s;
    part.quickest = n * 1ms;
    part.status = {{200, n}, {200 + n, 1}};
    part.interrupted = n == 1;
    part.tls = Tls{.version = n == 1 ? "" : "TLSv1.3"};
    part.routes = {{{.body_bytes = n}, {"route", true, Sample{.length = n}}}};
    part.slow_clients = SlowClients{{.events = n}, {.clients = n}};
    part.generator.threads = n;
    part.generator.cpu_share = report.diagnostics.usage.cpu_share = 0.25 * n;
    reports.push_back(decode_report(encode(report)));
  }
  const Result merged = merge_reports({.duration = 2s}, reports);
  EXPECT_EQ(merged.duration, 2s);
  EXPECT_EQ(merged.quickest, 1ms);
  EXPECT_EQ(merged.status, (decltype(merged.status){{200, 3}, {201, 1}, {202, 1}}));
  EXPECT_TRUE(merged.interrupted);
  EXPECT_EQ(merged.tls.value().version, "TLSv1.3");
  EXPECT_EQ(merged.routes.at(0).name, "route");
  EXPECT_EQ(merged.routes.at(0).body_bytes, 3);
  EXPECT_EQ(merged.routes.at(0).sample.value().length, 1);
  EXPECT_EQ(merged.slow_clients.value().events, 3);
  EXPECT_EQ(merged.slow_clients.value().clients, 3);
  EXPECT_FALSE(merged.idle_connections);
  EXPECT_EQ(merged.generator.threads, 3);
  EXPECT_EQ(merged.generator.cpu_share, 0.5);
}

TEST(Ranks, OneThatMissesTheWindowsStartSpoilsTheResult) {
  std::vector<RankReport> reports(2);
  reports[0].result.duration = 1s;
  reports[1].late = 300ms;
  EXPECT_FALSE(merge_reports({.duration = 1s}, reports).valid);
  EXPECT_TRUE(merge_reports({.warmup = 1s, .duration = 1s}, reports).valid);
}

TEST(Ranks, TheLaunchersWordsSeeNoShell) {
  const std::vector<std::string> expected = {"mpirun",  "-x",  "a b;$c", "--bind-to", "none",
                                             "--stdin", "all", "/t",     "load",      "--as-rank"};
  EXPECT_EQ(launch_command("mpirun  -x 'a b;$c'", "/t"), expected);
}

}  // namespace
}  // namespace tandem::load
