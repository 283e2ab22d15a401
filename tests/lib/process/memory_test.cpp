#include "tandem/process/memory.hpp"

#include <gtest/gtest.h>

#include <sstream>
#include <vector>

namespace tandem::process {
namespace {

constexpr std::uint64_t kib = 1024;

/// Processes as made-up files, with the counters of a kernel before 6.2. Sizes are in KiB.
class MadeUpProcesses : public ::testing::Test {
 protected:
  struct Process {
    int threads = 1;
    int counted = 0;
    int high_water = 0;
    int resident = 0;  ///< 0: smaps_rollup cannot be read.
    int files = 0;
    int sharers = 1;  ///< Of its anonymous pages.
  };

  static MemoryReading read(Precision precision, const std::vector<Process>& processes) {
    std::vector<MemoryFiles> files;
    for (const Process& one : processes) {
      std::ostringstream status;
      status << "Name:\tx\nVmHWM:\t" << std::max(one.counted, one.high_water) << " kB\nVmRSS:\t"
             << one.counted << " kB\nRssShmem:\t0 kB\nThreads:\t" << one.threads << '\n';
      const int anonymous = one.resident - one.files;
      std::ostringstream rollup;
      rollup << "0-f ---p 0 00:00 0 [rollup]\nRss: " << one.resident
             << " kB\nPss_Anon: " << anonymous / one.sharers
             << " kB\nPss_Shmem: 0 kB\nAnonymous: " << anonymous << " kB\n";
      files.push_back({processes.size() == 1, status.str(), one.resident == 0 ? "" : rollup.str(),
                       status.str()});
    }
    return sum_memory(files, precision);
  }

  void glance(const std::vector<Process>& processes) {
    peak_.add(read(Precision::counters, processes));
  }
  void walk(const std::vector<Process>& processes) { peak_.add(read(Precision::exact, processes)); }
  std::uint64_t peak() const { return peak_.bytes() / kib; }

 private:
  MemoryPeak peak_;
};

TEST_F(MadeUpProcesses, ThreadsCountWithThePagesThatTheyHoldBack) {
  glance({{.threads = 1000, .counted = 10'000}});
  walk({{.threads = 1000, .counted = 10'000, .resident = 30'000}});
  EXPECT_EQ(peak(), 30'000U);
}

TEST_F(MadeUpProcesses, ThreadsCountThoughTheyHaveEndedByTheLastReading) {
  walk({{.threads = 1000, .counted = 10'000, .resident = 30'000}});
  walk({{.counted = 9'000, .high_water = 12'000, .resident = 9'000}});
  EXPECT_EQ(peak(), 30'000U);
}

TEST_F(MadeUpProcesses, APeakBetweenReadingsGetsTheLagToo) {
  glance({{.threads = 1000, .counted = 10'000, .high_water = 50'000}});
  walk({{.threads = 1000, .counted = 10'000, .high_water = 50'000, .resident = 30'000}});
  EXPECT_EQ(peak(), 70'000U);
}

TEST_F(MadeUpProcesses, APeakFromBeforeTheThreadsDoesNotGetTheirLag) {
  glance({{.counted = 10'000, .high_water = 50'000}});
  walk({{.threads = 1000, .counted = 10'000, .high_water = 50'000, .resident = 30'000}});
  EXPECT_EQ(peak(), 50'020U);
}

TEST_F(MadeUpProcesses, TheLagOfFewThreadsIsNotScaledUpToMany) {
  walk({{.counted = 10'000, .resident = 10'200}});
  glance({{.threads = 1000, .counted = 11'000}});
  EXPECT_EQ(peak(), 11'200U);
}

TEST_F(MadeUpProcesses, OneThatHidesItsPageTablesCountsByItsCounters) {
  walk({{.threads = 100, .counted = 10'000, .resident = 12'000}, {.counted = 5'000}});
  EXPECT_EQ(peak(), 17'000U);
}

TEST_F(MadeUpProcesses, SharedPagesCountOnce) {
  const Process twin{.counted = 9'000, .resident = 12'000, .files = 2'000, .sharers = 2};
  walk({twin, twin});
  EXPECT_EQ(peak(), 12'000U);
}

TEST_F(MadeUpProcesses, OnlyManyThreadsInLittleMemoryAreWorthAWalkInTheWindow) {
  EXPECT_TRUE(read(Precision::counters, {{.threads = 200, .counted = 10'000}}).may_lag());
  EXPECT_FALSE(read(Precision::counters, {{.threads = 4, .counted = 10'000}}).may_lag());
  EXPECT_FALSE(read(Precision::counters, {{.threads = 200, .counted = 4'000'000}}).may_lag());
}

}  // namespace
}  // namespace tandem::process
