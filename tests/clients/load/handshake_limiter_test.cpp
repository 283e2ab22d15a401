#include "handshake_limiter.hpp"

#include <gtest/gtest.h>

#include "pool_growth.hpp"

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

/// How many begin at `now`, with all that there is room for.
int begin_all(HandshakeLimiter& handshakes, Time now) {
  int begun = 0;
  for (; handshakes.room_at() <= now; ++begun) handshakes.begin(now);
  return begun;
}

TEST(HandshakeLimiter, FewAtOnceGoToAServerThatIsNear) {
  HandshakeLimiter handshakes;
  EXPECT_EQ(begin_all(handshakes, 0ms), 1);
  EXPECT_EQ(begin_all(handshakes, 1ms), 1);
  handshakes.complete(2ms, 1ms, 500us);
  handshakes.complete(4ms, 3ms, 800us);
  EXPECT_EQ(begin_all(handshakes, 4ms), 2);
  handshakes.abandon();
  EXPECT_EQ(begin_all(handshakes, 2ms), 1);
}

TEST(HandshakeLimiter, ADistantServerGetsAsManyAsCanBeComputed) {
  HandshakeLimiter handshakes;
  handshakes.begin(0ms);
  handshakes.complete(200ms, 200ms, 500us);
  EXPECT_EQ(begin_all(handshakes, 200ms), 400);
}

TEST(HandshakeLimiter, ThoseThatHangDoNotStopOthers) {
  HandshakeLimiter handshakes;
  begin_all(handshakes, 0ms);
  EXPECT_EQ(begin_all(handshakes, 100ms), 100);
}

TEST(PoolGrowth, ConnectionsThatCatchUpAreEnoughAndOthersGrowByHalf) {
  const HandshakeLimiter handshakes;
  PoolGrowth growth(handshakes);
  growth.on_freed();
  EXPECT_LE(growth.next_opening(0ms, 0ms, 3), 0ms);
  growth.on_opened();
  EXPECT_EQ(growth.next_opening(1ms, 10ms, 4), 11ms);
  EXPECT_EQ(growth.next_opening(4ms, 11ms, 4), 12ms);
  for (std::size_t connections = 4; connections < 7; ++connections) {
    EXPECT_LE(growth.next_opening(5ms, 12ms, connections), 12ms);
    growth.on_opened();
    growth.on_freed();
  }
  EXPECT_GT(growth.next_opening(5ms, 12ms, 7), 12ms);
  growth.on_caught_up(13ms);
  EXPECT_LE(growth.next_opening(14ms, 14ms, 7), 14ms);
}

TEST(PoolGrowth, NothingIsWaitedForWhileNoConnectionComesFree) {
  const HandshakeLimiter handshakes;
  PoolGrowth growth(handshakes);
  growth.on_opened();
  EXPECT_LE(growth.next_opening(1ms, 1ms, 1), 1ms);
}

}  // namespace
}  // namespace tandem::load
