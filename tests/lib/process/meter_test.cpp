#include "tandem/process/meter.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "tandem/process/child.hpp"

namespace tandem::process {
namespace {

using Steps = std::vector<std::string>;
constexpr double mebibyte = 1 << 20;

Usage usage_of(const Steps& before, const Steps& during) {
  Launch launch{{WORKLOAD}};
  for (const Steps& steps : {before, during}) {
    launch.arguments.insert(launch.arguments.end(), steps.begin(), steps.end());
    launch.arguments.emplace_back("wait");
  }
  Child child(launch);
  EXPECT_EQ(child.read_line(std::chrono::seconds(60)), "waiting");
  Meter meter(child.keeper(), Meter::Switches::count);
  child.signal(SIGUSR1);
  EXPECT_EQ(child.read_line(std::chrono::seconds(60)), "waiting");
  return meter.finish();
}

double cpu_seconds(const Usage& usage) { return usage.user_seconds + usage.kernel_seconds; }
double peak_mebibytes(const Usage& usage) {
  return static_cast<double>(usage.peak_memory_bytes) / mebibyte;
}

TEST(Meter, CountsTheWindowAlone) {
  const Usage usage = usage_of({"compute", "allocate", "free"}, {"compute"});
  EXPECT_NEAR(cpu_seconds(usage), 0.2, 0.05);
  EXPECT_LT(peak_mebibytes(usage), 16);
}

TEST(Meter, CountsThreadsAndChildrenThatHaveEnded) {
  const Usage usage = usage_of({}, {"compute-on-thread", "compute-in-child"});
  EXPECT_NEAR(cpu_seconds(usage), 0.4, 0.08);
  EXPECT_EQ(usage.context_switches, std::nullopt);
}

TEST(Meter, SeesAPeakBetweenSamples) {
  EXPECT_NEAR(peak_mebibytes(usage_of({}, {"allocate", "free"})), 68, 8);
}

TEST(Meter, CountsMemorySharedByAForkOnce) {
  const Usage usage = usage_of({"allocate", "idle-child", "idle-child", "idle-thread"}, {});
  EXPECT_NEAR(peak_mebibytes(usage), 68, 8);
  EXPECT_EQ(usage.peak_threads, 4);
}

TEST(Meter, CountsContextSwitches) {
  const auto switches = usage_of({"nap-100-times", "nap-100-times"}, {"nap-100-times"});
  EXPECT_GE(switches.context_switches, 90);
  EXPECT_LT(switches.context_switches, 250);
}

}  // namespace
}  // namespace tandem::process
