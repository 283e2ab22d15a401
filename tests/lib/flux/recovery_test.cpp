#include <malloc.h>

#include "common.hpp"

namespace tandem::flux::test {
namespace {

TEST(OnError, HandlesOnlyTheTypeItIsGiven) {
  EXPECT_EQ(Probe::on(failing() | on_error_return<Boom>(1))->record().items, Ints{1});
  EXPECT_TRUE(
      Probe::on(failing() | on_error_return<ExhaustedError>(1))->record().failed_with<Boom>());
}

TEST(OnError, MapReplacesTheError) {
  const Items renamed = failing() | on_error_map([](const Error& e) {
                          return std::logic_error("was " + message_of(e));
                        });
  StepVerifier(renamed).verify_error<std::logic_error>("was boom");
}

TEST(Retry, AMillionTimesGivesOneErrorOnAFlatStack) {
  int tries = 0;
  const auto probe = Probe::on(error<Counted>(Boom()) |
                               retry(1'000'000, [&](const Error&) { return ++tries > 0; }));
  EXPECT_EQ(tries, 1'000'000);
  EXPECT_TRUE(probe->record().failed_with<Boom>());
}

std::vector<Duration> retry_times(const Backoff& backoff) {
  VirtualTime clock;
  std::vector<Duration> times;
  const auto probe = Probe::on(failing() | retry(5, backoff, clock, [&](const Error&) {
                                 times.push_back(clock.elapsed());
                                 return true;
                               }));
  clock.advance_by(1h);
  EXPECT_TRUE(probe->record().failed_with<Boom>());
  return times;
}

TEST(Retry, WaitsDoubleUpToTheLongest) {
  EXPECT_EQ(retry_times({.first = 1s, .max = 5s, .jitter = 0}),
            (std::vector<Duration>{0s, 1s, 3s, 7s, 12s}));
}

TEST(Retry, JitterStaysWithinItsShare) {
  const std::vector<Duration> times = retry_times({.first = 1s});
  const Duration fourth_wait = times[4] - times[3];
  EXPECT_GE(fourth_wait, 4s);
  EXPECT_LE(fourth_wait, 12s);
  EXPECT_NE(times, retry_times({.first = 1s}));
}

TEST(Repeat, TakenTenMillionTimesNeedsNoMoreMemory) {
  // Half a million rounds: unoptimised, a round for each item would take too long.
  std::size_t early = 0;
  std::size_t late = 0;
  int seen = 0;
  range(0, 20) | repeat() | take(10'000'000) | subscribe([&](int) {
    if (++seen == 1000) early = mallinfo2().uordblks;
    if (seen == 10'000'000) late = mallinfo2().uordblks;
  });
  EXPECT_EQ(seen, 10'000'000);
  EXPECT_EQ(late, early);
}

TEST(RepeatWhenEmpty, FailsWhenItsRepeatsAreUsedUp) {
  VirtualTime clock;
  Watch watch;
  StepVerifier(watch.over({}) | repeat_when_empty(
                                    2, [](std::int64_t n) { return n * 5s; }, clock),
               clock)
      .expect_no_event(15s)
      .verify_error<ExhaustedError>();
  EXPECT_EQ(watch.started, 3);
}

TEST(Timeout, CountsFromTheLastItemAndCancelsTheSource) {
  VirtualTime clock;
  Manual manual;
  StepVerifier(manual.source() | timeout(5s, clock), clock)
      .expect_no_event(4s)
      .then([&] { manual.sink->next(1); })
      .expect_next(1)
      .expect_no_event(5s)
      .verify_error<TimeoutError>();
  EXPECT_TRUE(manual.sink->cancelled());
}

TEST(Timeout, ItsFallbackIsNotForAnotherTimeout) {
  VirtualTime clock;
  const Items inner = silent() | timeout(1s, clock);
  StepVerifier(inner | timeout(5s, clock, naturals(1)), clock)
      .then_await(1s)
      .verify_error<TimeoutError>();
}

TEST(Timeout, TheLongestDurationMeansNever) {
  VirtualTime clock;
  clock.advance_by(1h);
  StepVerifier(silent() | timeout(Duration::max(), clock), clock)
      .expect_no_event(100'000h)
      .then_cancel()
      .verify();
  EXPECT_TRUE(clock.idle());
}

}  // namespace
}  // namespace tandem::flux::test
