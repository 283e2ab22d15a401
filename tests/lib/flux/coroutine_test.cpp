#include "common.hpp"

namespace tandem::flux::test {
namespace {

Mono<Counted> after_a_second(Counted value, Scheduler& clock) {
  co_await delay(1s, clock);
  co_return value;
}

Mono<Counted> sum_of_two(Scheduler& clock) {
  const Counted a = *co_await after_a_second(1, clock);
  const Counted b = *co_await after_a_second(2, clock);
  co_return a + b;
}

Mono<int> caught_or_empty() {
  try {
    co_await Mono<int>::error(Boom());
  } catch (const Boom&) {
    co_return 1;
  }
  co_return std::nullopt;
}

Mono<int> count_without_waiting(int times) {
  int sum = 0;
  for (int i = 0; i < times; ++i) sum += *co_await from_callable([] { return 1; });
  sum += *co_await Mono<int>::just(1);
  if (co_await Mono<int>::empty()) throw Boom();
  co_return sum;
}

Mono<> throwing() {
  co_await error<int>(Boom());
  co_return Unit{};
}

TEST(Coroutine, StartsOnSubscribeAndWaitsForEachMono) {
  VirtualTime clock;
  const Mono<Counted> sum = sum_of_two(clock);
  EXPECT_TRUE(clock.idle());
  StepVerifier(sum, clock).expect_no_event(2s).expect_next(3).verify_complete();
}

TEST(Coroutine, ErrorsAreExceptionsBothWays) {
  EXPECT_EQ(caught_or_empty() | block(), 1);
  EXPECT_THROW(throwing() | block(), Boom);
}

TEST(Coroutine, MonosThatDoNotWaitKeepTheStackFlat) {
  EXPECT_EQ(count_without_waiting(100'000) | block(), 100'001);
}

TEST(Coroutine, ACancelDestroysEveryFrameAndTimer) {
  VirtualTime clock;
  const int before = Counted::alive;
  sum_of_two(clock);
  const auto probe = Probe::on(sum_of_two(clock));
  clock.advance_by(1500ms);
  EXPECT_GT(Counted::alive, before);
  probe->cancel();
  EXPECT_EQ(Counted::alive, before);
  EXPECT_TRUE(clock.idle());
  EXPECT_EQ(probe.use_count(), 1);
}

}  // namespace
}  // namespace tandem::flux::test
