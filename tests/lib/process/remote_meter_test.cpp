#include "tandem/process/remote_meter.hpp"

#include <gtest/gtest.h>

namespace tandem::process {
namespace {

/// One process's lines, with the counters of a kernel before 6.2. Sizes are in KiB.
void add_process(RemoteMeter& meter, int pid, int threads, int counted, int resident = 0,
                 int files = 0, int sharers = 1) {
  const auto add = [&](const std::string& field, int value) {
    meter.add_memory_line("/proc/" + std::to_string(pid) + field + ":\t" + std::to_string(value));
  };
  add("/status:VmHWM", 2 * counted);
  add("/status:VmRSS", counted);
  add("/status:Threads", threads);
  if (resident == 0) return;
  add("/smaps_rollup:Rss", resident);
  add("/smaps_rollup:Pss_Anon", (resident - files) / sharers);
  add("/smaps_rollup:Anonymous", resident - files);
  add("/status:VmRSS", counted);
  add("/status:Threads", threads);
}

TEST(RemoteMeter, ManyThreadsAreWeighedByThePageTablesWhileTheyLive) {
  RemoteMeter meter(100, "");
  for (const bool is_due : {true, false, false, false, true}) {
    add_process(meter, 7, 1000, 10'000);
    ASSERT_EQ(meter.end_memory_reading(Precision::counters), is_due);
    if (!is_due) continue;
    add_process(meter, 7, 1000, 10'000, 30'000);
    EXPECT_FALSE(meter.end_memory_reading(Precision::exact));
  }
  EXPECT_EQ(meter.usage().peak_memory_bytes, 30'000 * 1024);
  EXPECT_EQ(meter.usage().peak_threads, 1000);
}

TEST(RemoteMeter, FewThreadsNeedNoWalkAndAPeakThatWasResetCounts) {
  RemoteMeter meter(100, "/proc/7");
  add_process(meter, 7, 2, 10'000);
  EXPECT_FALSE(meter.end_memory_reading(Precision::counters));
  EXPECT_EQ(meter.usage().peak_memory_bytes, 20'000 * 1024);
}

TEST(RemoteMeter, SharedPagesCountOnceAndHiddenPageTablesByTheCounters) {
  RemoteMeter meter(100, "");
  for (const int pid : {7, 8}) add_process(meter, pid, 1, 9'000, 12'000, 2'000, 2);
  add_process(meter, 9, 1, 5'000);
  meter.end_memory_reading(Precision::exact);
  EXPECT_EQ(meter.usage().peak_memory_bytes, 17'000 * 1024);
}

TEST(RemoteMeter, TheThreadsClocksCountOnlyWhereTheTicksAgree) {
  RemoteMeter meter(100, "");
  meter.add_clocks("1 100 100 2000000000 50");
  meter.add_clocks("1 175 125 3020000000 80");
  EXPECT_NEAR(meter.usage().user_seconds, 0.765, 1e-9);
  EXPECT_NEAR(meter.usage().kernel_seconds, 0.255, 1e-9);
  EXPECT_EQ(meter.usage().context_switches, 30);
  meter.add_clocks("1 175 125 2100000000 80");
  EXPECT_NEAR(meter.usage().user_seconds, 0.75, 1e-9);
  EXPECT_EQ(meter.usage().context_switches, std::nullopt);
}

}  // namespace
}  // namespace tandem::process
