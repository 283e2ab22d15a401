#include "tandem/runner/machine.hpp"

#include <gtest/gtest.h>

namespace tandem::runner {
namespace {

/// Over two seconds of one CPU, of which the server used a quarter of a second.
double share_beside_server(double total_s, double unused_s) {
  return share_of_others({.total = 100, .unused = 60},
                         {.total = 100 + total_s, .unused = 60 + unused_s}, 2, 0.25);
}

TEST(OtherProcesses, UsedWhatIsLeftAfterIdleTimeAndTheServer) {
  EXPECT_DOUBLE_EQ(share_beside_server(2, 0.75), 0.5);
}

TEST(OtherProcesses, AreNotBlamedForIdleTimeThatTheKernelDropped) {
  EXPECT_DOUBLE_EQ(share_beside_server(1.21, 1.13), 0);
}

TEST(OtherProcesses, AreNotBlamedForBusyTimeThatWasSampledTooOften) {
  EXPECT_DOUBLE_EQ(share_beside_server(2.5, 1.75), 0);
}

}  // namespace
}  // namespace tandem::runner
