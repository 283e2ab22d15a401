#include "common.hpp"

namespace tandem::flux::test {
namespace {

TEST(PublishOn, Prefetches256AndAsksAgainAfterThreeQuarters) {
  VirtualTime clock;
  Watch watch;
  const auto probe = Probe::on(watch.over(naturals(1000)) | publish_on(clock), 191);
  clock.run_due();
  EXPECT_EQ(watch.requested, 256);
  probe->request(1);
  clock.run_due();
  EXPECT_EQ(watch.requested, 256 + 192);
  probe->cancel();
}

TEST(PublishOn, AnErrorWaitsBehindTheQueuedItems) {
  VirtualTime clock;
  StepVerifier(then_failing(naturals(2)) | publish_on(clock), clock, 1)
      .expect_next(0)
      .expect_no_event(1s)
      .then_request(1)
      .expect_next(1)
      .verify_error<Boom>();
}

TEST(PublishOn, CancelDestroysTheQueuedItems) {
  VirtualTime clock;
  Manual manual;
  const int before = Counted::alive;
  const auto probe = Probe::on(manual.source() | publish_on(clock));
  for (int i = 0; i < 5; ++i) manual.sink->next(i);
  EXPECT_EQ(Counted::alive, before + 5);
  probe->cancel();
  EXPECT_EQ(Counted::alive, before);
}

TEST(LimitRate, SplitsUnboundedDemand) {
  std::vector<Demand> requests;
  Probe::on(naturals(8) | do_on_request([&](Demand n) { requests.push_back(n); }) | limit_rate(4));
  EXPECT_EQ(requests, (std::vector<Demand>{4, 3, 3}));
}

TEST(SubscribeOn, ACancelWithdrawsTheWaitingTask) {
  VirtualTime clock;
  Watch watch;
  Probe::on(watch.over(silent()) | subscribe_on(clock))->cancel();
  EXPECT_TRUE(clock.idle());
  EXPECT_EQ(watch.started, 0);
}

TEST(OnBackpressure, BufferOverflowsAfterWhatItHolds) {
  Watch watch;
  StepVerifier(watch.over(naturals(100)) | on_backpressure_buffer(2), 1)
      .expect_next(0)
      .then([&] { EXPECT_EQ(watch.open, 0); })
      .then_request(9)
      .expect_next(1, 2)
      .verify_error<OverflowError>();
}

TEST(OnBackpressure, DropHandsOverWhatHasNoDemand) {
  Ints dropped;
  StepVerifier(naturals(4) | on_backpressure_drop([&](int x) { dropped.push_back(x); }), 2)
      .expect_next(0, 1)
      .verify_complete();
  EXPECT_EQ(dropped, (Ints{2, 3}));
}

TEST(OnBackpressure, LatestKeepsOne) {
  StepVerifier(naturals(9) | on_backpressure_latest(), 1)
      .expect_next(0)
      .then_request(5)
      .expect_next(8)
      .verify_complete();
}

TEST(Schedulers, ImmediateRejectsTimers) {
  EXPECT_THROW(delay(1s, schedulers::immediate()) | block(), RejectedError);
}

TEST(Schedulers, AClockThatIsDestroyedRejectsItsTimers) {
  std::shared_ptr<Probe> probe;
  {
    VirtualTime clock;
    probe = Probe::on(spaced(naturals(1), clock));
  }
  EXPECT_TRUE(probe->record().failed_with<RejectedError>());
}

TEST(Schedulers, TimersRunByTimeAndThenByArrivalWhateverIsCancelled) {
  VirtualTime clock;
  std::vector<std::pair<int, int>> ran, expected;
  std::vector<Disposable> timers;
  for (int i = 0; i < 500; ++i) {
    const std::pair timer(i * 37 % 50, i);
    timers.push_back(delay(timer.first * 1s, clock) |
                     subscribe([&ran, timer](Unit) { ran.push_back(timer); }));
    if (i % 3 != 0) expected.push_back(timer);
  }
  for (std::size_t i = 0; i < timers.size(); i += 3) timers[i].dispose();
  clock.advance_by(1min);
  std::ranges::sort(expected);
  EXPECT_EQ(ran, expected);
}

TEST(BufferTimeout, ABatchWaitsForDemandAndTheSourceForBatches) {
  VirtualTime clock;
  Manual manual;
  const auto size = [](const std::vector<Counted>& batch) {
    return Counted(static_cast<int>(batch.size()));
  };
  const auto probe = Probe::on(manual.source() | buffer_timeout(3, 1s, clock) | map(size), 1);
  for (int i = 0; i < 3; ++i) {
    manual.sink->next(i);
    clock.advance_by(1s);
  }
  EXPECT_EQ(probe->record().items, Ints{1});
  EXPECT_EQ(manual.requested, 3);
  probe->request(unbounded);
  EXPECT_EQ(probe->record().items, (Ints{1, 1, 1}));
  EXPECT_EQ(manual.requested, 3 + 4 * 3);
  probe->cancel();
}

TEST(Skip, AsksAtOnceForWhatItDrops) {
  Watch watch;
  const auto probe = Probe::on(watch.over(naturals(9)) | skip(4), 0);
  EXPECT_EQ(watch.requested, 4);
  probe->request(2);
  EXPECT_EQ(watch.requested, 6);
  probe->cancel();
}

TEST(VirtualTime, RunsAPostedTaskBeforeATimerOfTheSameMoment) {
  VirtualTime clock;
  const auto at_one = [&](int x) -> Items { return delay(1s, clock) | then(just(Counted(x))); };
  const auto probe = Probe::on(merge(Items(at_one(1) | publish_on(clock)), at_one(2)));
  clock.advance_by(1s);
  EXPECT_EQ(probe->record().items, (Ints{1, 2}));
}

}  // namespace
}  // namespace tandem::flux::test
