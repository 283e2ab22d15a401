#include "tandem/net/quota.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace tandem::net {
namespace {

using namespace std::chrono_literals;

class Quota : public testing::Test {
 protected:
  ~Quota() override { remove_all(root); }

  void write(const std::string& name, std::string_view text) const {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  std::filesystem::path root = testing::TempDir() + "quota-" + std::to_string(::getpid());
};

TEST_F(Quota, TheTightestAncestorCounts) {
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_FALSE(read_cpu_quota(root));
  write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  write("sys/fs/cgroup/pod/cpu.max", "75000 50000\n");
  write("sys/fs/cgroup/pod/cpu.stat", "nr_throttled 3\nthrottled_usec 2500\nnr_bursts 0\n");
  const CpuQuota quota = read_cpu_quota(root).value_or(CpuQuota());
  EXPECT_EQ(quota.cpus, 1.5);
  EXPECT_EQ(quota.throttled, 2500us);
}

TEST_F(Quota, AContainerOnVersionOneSeesItsGroupAtTheTop) {
  write("proc/self/cgroup", "3:cpuset:/docker/ab\n2:cpu,cpuacct:/docker/ab\n0::/\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(read_cpu_quota(root));
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.stat", "nr_periods 9\nthrottled_time 7000000\n");
  const CpuQuota quota = read_cpu_quota(root).value_or(CpuQuota());
  EXPECT_EQ(quota.cpus, 0.5);
  EXPECT_EQ(quota.throttled, 7ms);
}

}  // namespace
}  // namespace tandem::net
