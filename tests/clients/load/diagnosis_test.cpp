#include "diagnosis.hpp"

#include <gtest/gtest.h>

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

class Diagnosing : public testing::Test {
 protected:
  Diagnosing() {
    result.duration = 10s;
    result.requests = {.scheduled = 1000, .ok = 1000};
    result.latency.record(100ms, 1000);
    result.generator.threads = 1;
  }

  void expect(bool valid, Limit limit, std::string_view advice) {
    diagnose(spec, diagnostics, result);
    EXPECT_EQ(result.valid, valid);
    EXPECT_EQ(result.generator.limit, limit);
    ASSERT_EQ(result.problems.size(), advice.empty() ? 0U : 1U);
    for (const std::string& problem : result.problems) {
      EXPECT_NE(problem.find(advice), std::string::npos) << problem;
    }
  }

  spec::LoadSpec spec{.rate = 100};
  Diagnostics diagnostics;
  Result result;
};

TEST_F(Diagnosing, OrdinaryJitterIsNoProblem) {
  result.generator.lateness.record(1ms);
  expect(true, Limit::none, "");
}

TEST_F(Diagnosing, LatenessWithFreeConnectionsSpoilsTheRun) {
  result.generator.lateness.record(60ms);
  expect(false, Limit::lateness, "CPUs of its own");
}

TEST_F(Diagnosing, BusyConnectionsAreTheServersDoing) {
  result.generator.waited_for_connection = 500;
  expect(true, Limit::none, "--connections");
}

TEST_F(Diagnosing, BusyConnectionsOfASaturatedGeneratorAreItsOwn) {
  result.generator.waited_for_connection = 500;
  diagnostics.usage = {.cpu_share = 1, .busy_share = 1};
  expect(false, Limit::cpu, "--threads");
}

TEST_F(Diagnosing, SaturatedClosedLoadIsALowerBound) {
  spec.rate.reset();
  diagnostics.usage = {.cpu_share = 0.5, .busy_share = 1};
  expect(true, Limit::cpu, "wait for a CPU");
}

TEST_F(Diagnosing, BriefThrottlingIsNamed) {
  diagnostics.throttled = 200ms;
  expect(true, Limit::none, "CPU quota");
}

TEST_F(Diagnosing, LongThrottlingSpoilsTheRun) {
  diagnostics.throttled = 2s;
  expect(false, Limit::lateness, "CPU quota");
}

TEST_F(Diagnosing, RunningOutOfPortsSpoilsTheRun) {
  diagnostics.shortages.local_ports = 3;
  expect(false, Limit::local_ports, "ip_local_port_range");
}

}  // namespace
}  // namespace tandem::load
