// What outlives one subscriber: the release of using_when, and the source of replay and window.

#include "common.hpp"

namespace tandem::flux::test {
namespace {

class UsingWhen : public testing::Test {
 protected:
  template <class Body>
  auto leased(Items acquire, const std::function<Body()>& use, const Items& release = {}) {
    return using_when(
        std::move(acquire), [use](const Counted&) { return use(); },
        [this, release](const Counted&, Ending ending) -> Items {
          return delay(1s, clock_) |
                 do_on_next([this, ending](Unit) { released_.push_back(ending); }) | then(release);
        });
  }

  Items over(const Items& body, const Items& release = {}) {
    return leased<Items>(naturals(1), [body] { return body; }, release);
  }

  VirtualTime clock_;
  std::vector<Ending> released_;
};

TEST_F(UsingWhen, TheEndWaitsForTheRelease) {
  const auto good = Probe::on(over(naturals(2)));
  const auto bad = Probe::on(over(failing()));
  EXPECT_EQ(good->record().items, (Ints{0, 1}));
  EXPECT_FALSE(good->record().ended() || bad->record().ended());
  clock_.advance_by(1s);
  EXPECT_TRUE(good->record().completed());
  EXPECT_TRUE(bad->record().failed_with<Boom>());
  EXPECT_EQ(released_, (std::vector{Ending::completed, Ending::failed}));
}

TEST_F(UsingWhen, TheItemOfAMonoWaitsToo) {
  const Mono<Counted> mono =
      leased<Mono<Counted>>(naturals(1), [] { return Mono<Counted>::just(5); });
  StepVerifier(mono, clock_).expect_no_event(1s).expect_next(5).verify_complete();
}

TEST_F(UsingWhen, ReleasesOnceWhereverTheCancelComes) {
  Probe::on(over(silent()))->cancel();
  Probe::on(over(naturals(1)))->cancel();  // during the release, which goes on
  clock_.advance_by(1s);
  EXPECT_EQ(released_, (std::vector{Ending::cancelled, Ending::completed}));
}

TEST_F(UsingWhen, ReleasesAResourceThatArrivesWithTheCancel) {
  std::shared_ptr<Probe> probe;
  const Items acquire = spaced(naturals(1), clock_) | do_on_next([&](int) { probe->cancel(); });
  probe = Probe::on(leased<Items>(acquire, silent));
  clock_.advance_by(2s);
  EXPECT_EQ(released_, std::vector{Ending::cancelled});
}

TEST_F(UsingWhen, ReleasesWhenItsFunctionThrowsButNotWithoutAResource) {
  const auto thrown = Probe::on(leased<Items>(naturals(1), []() -> Items { throw Boom(); }));
  EXPECT_TRUE(Probe::on(leased<Items>({}, silent))->record().completed());
  EXPECT_TRUE(Probe::on(leased<Items>(failing(), silent))->record().failed_with<Boom>());
  clock_.advance_by(1s);
  EXPECT_TRUE(thrown->record().failed_with<Boom>());
  EXPECT_EQ(released_, std::vector{Ending::failed});
}

TEST_F(UsingWhen, AFailedReleaseIsTheError) {
  const auto probe = Probe::on(over(naturals(1), failing()));
  clock_.advance_by(1s);
  EXPECT_TRUE(probe->record().failed_with<Boom>());
}

TEST(Replay, ALateSubscriberGetsTheHistoryAndTheEnd) {
  for (const auto& [history, late] :
       {std::pair{Demand{0}, Ints{}}, {2, {3, 4}}, {unbounded, {0, 1, 2, 3, 4}}}) {
    Watch watch;
    const Items cached = watch.over(then_failing(naturals(5))) | cache(history);
    EXPECT_EQ(Probe::on(cached)->record().items, (Ints{0, 1, 2, 3, 4}));
    const Probe::Record record = Probe::on(cached)->record();
    EXPECT_EQ(record.items, late);
    EXPECT_TRUE(record.failed_with<Boom>());
    EXPECT_EQ(watch.started, 1);
  }
}

TEST(Replay, KeepsNoMoreThanItsHistoryAheadOfTheSlowestSubscriber) {
  const int alive = Counted::alive;
  Watch watch;
  const Items cached = watch.over(naturals(1000)) | cache(4);
  const auto slow = Probe::on(cached, 3);
  EXPECT_EQ(watch.requested, 7);
  slow->cancel();
  EXPECT_EQ(watch.open, 0);
  EXPECT_EQ(Counted::alive - alive, 4);
}

TEST(Replay, WaitsForConnectAndStartsAfreshOnceDisposed) {
  Manual manual;
  const ConnectableFlux<Counted> replayed = manual.source() | replay();
  const auto early = Probe::on(replayed);
  EXPECT_EQ(manual.started, 0);
  replayed.connect();
  manual.sink->next(1);
  replayed.connect().dispose();
  EXPECT_EQ(early->record().items, Ints{1});
  EXPECT_TRUE(early->record().failed_with<DisconnectedError>());

  const Items paired = replayed.auto_connect(2);
  const auto first = Probe::on(paired);
  EXPECT_EQ(manual.started, 1);
  Probe::on(paired);
  manual.sink->next(2);
  manual.sink->complete();
  EXPECT_EQ(first->record().items, Ints{2});
}

TEST(Replay, ACachedMonoIsAMono) {
  int calls = 0;
  const Mono<Counted> once = from_callable([&] { return Counted(++calls); }) | cache();
  EXPECT_EQ(Probe::on(concat(once, once))->record().items, (Ints{1, 1}));
}

TEST(Window, TheOpenWindowOutlivesACancel) {
  Manual manual;
  std::shared_ptr<Probe> part;
  manual.source() | window(2) | take(1) |
      subscribe([&](Items items) { part = Probe::on(std::move(items)); });
  manual.sink->next(1);
  EXPECT_EQ(manual.open, 1);
  manual.sink->next(2);
  EXPECT_EQ(manual.open, 0);
  EXPECT_EQ(part->record().items, (Ints{1, 2}));
  EXPECT_TRUE(part->record().completed());
}

}  // namespace
}  // namespace tandem::flux::test
