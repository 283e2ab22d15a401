#include "handshakes.hpp"

#include <gtest/gtest.h>

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

/// How many begin at `now`, with all that there is room for.
int begin_all(Handshakes& handshakes, Time now) {
  int begun = 0;
  for (; handshakes.room_at() <= now; ++begun) handshakes.begin(now);
  return begun;
}

TEST(Handshakes, FewAtOnceGoToAServerThatIsNear) {
  Handshakes handshakes;
  EXPECT_EQ(begin_all(handshakes, 0ms), 1);
  EXPECT_EQ(begin_all(handshakes, 1ms), 1);
  handshakes.complete(2ms, 1ms, 500us);
  handshakes.complete(4ms, 3ms, 800us);
  EXPECT_EQ(begin_all(handshakes, 4ms), 2);
  handshakes.abandon();
  EXPECT_EQ(begin_all(handshakes, 2ms), 1);
}

TEST(Handshakes, ADistantServerGetsAsManyAsCanBeComputed) {
  Handshakes handshakes;
  handshakes.begin(0ms);
  handshakes.complete(200ms, 200ms, 500us);
  EXPECT_EQ(begin_all(handshakes, 200ms), 400);
}

TEST(Handshakes, ThoseThatHangDoNotStopOthers) {
  Handshakes handshakes;
  begin_all(handshakes, 0ms);
  EXPECT_EQ(begin_all(handshakes, 100ms), 100);
}

}  // namespace
}  // namespace tandem::load
