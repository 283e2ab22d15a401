#include "tandem/app/cpu_burner.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tandem::app {
namespace {

using namespace std::chrono_literals;

/// A simulated thread. Each reading of a clock takes it 40 ns, and it loses the CPU for 3 ms after
/// every millisecond that it has run.
struct SimulatedThread {
  CpuBurner::Clocks clocks(CpuBurner::Time wall_tick, CpuBurner::Time cpu_tick) {
    return {[=, this] { return read(wall, wall_tick); }, [=, this] { return read(cpu, cpu_tick); }};
  }

  CpuBurner::Time read(const CpuBurner::Time& clock, CpuBurner::Time tick) {
    cpu += 40ns;
    wall += cpu % 1ms == 0ns ? 3ms + 40ns : 40ns;
    return clock - clock % tick;
  }

  CpuBurner::Time wall{};
  CpuBurner::Time cpu{};
};

TEST(CpuBurner, DoesTheWorkAskedForWhateverTheTickOfTheCpuClock) {
  for (const auto tick : std::initializer_list<CpuBurner::Time>{1ns, 1us, 100us, 4ms, 10ms, 1h}) {
    SimulatedThread thread;
    const CpuBurner burner(thread.clocks(1ns, tick));
    for (const auto amount : {0us, 20us, 500us, 12'000us}) {
      const CpuBurner::Time before = thread.cpu;
      burner.burn(amount);
      const double asked = static_cast<double>(amount / 1us);
      EXPECT_NEAR((thread.cpu - before) / 1.0us, asked, 2 + asked / 50) << "tick " << tick.count();
    }
  }
}

TEST(CpuBurner, RefusesACoarseWallClockByName) {
  SimulatedThread thread;
  EXPECT_THAT(
      [&] { return CpuBurner(thread.clocks(4ms, 10ms)); },
      ::testing::ThrowsMessage<CoarseClock>(::testing::HasSubstr("ticks only every 4000 us")));
}

}  // namespace
}  // namespace tandem::app
