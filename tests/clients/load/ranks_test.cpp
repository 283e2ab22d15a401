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
