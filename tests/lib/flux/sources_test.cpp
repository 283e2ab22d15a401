#include <limits>
#include <list>
#include <memory>
#include <ranges>
#include <sstream>

#include "common.hpp"

namespace tandem::flux::test {
namespace {

TEST(Range, AMillionSingleRequestsDoNotNest) {
  struct OneByOne {
    Subscription subscription;
    int items = 0, depth = 0, deepest = 0;
    bool completed = false;

    void on_subscribe(Subscription given) { (subscription = std::move(given)).request(1); }
    void on_next(int /*item*/) {
      ++items;
      deepest = std::max(deepest, ++depth);
      subscription.request(1);
      --depth;
    }
    void on_error(const Error& /*error*/) {}
    void on_complete() { completed = true; }
  } subscriber;
  range(0, 1'000'000) | subscribe_with(&subscriber);
  EXPECT_EQ(subscriber.items, 1'000'000);
  EXPECT_EQ(subscriber.deepest, 1);
  EXPECT_TRUE(subscriber.completed);
}

TEST(Range, ReachesTheLimitsOfItsTypeAndNoFurther) {
  constexpr int top = std::numeric_limits<int>::max();
  EXPECT_EQ(items_of(range(top - 1, 2)), (Ints{top - 1, top}));
  EXPECT_EQ(items_of(range(-2, 3)), (Ints{-2, -1, 0}));
  EXPECT_THROW(range(top - 1, 3), std::invalid_argument);
  EXPECT_THROW(range(0, -1), std::invalid_argument);
}

TEST(Range, CompletesWithoutFurtherDemand) {
  EXPECT_TRUE(Probe::on(naturals(3), 3)->record().completed());
  EXPECT_TRUE(Probe::on(naturals(0), 0)->record().completed());
}

TEST(From, TakesContainersAndLazyViews) {
  EXPECT_EQ(items_of(from(std::list{1, 2})), (Ints{1, 2}));
  EXPECT_EQ(items_of(from({3, 4})), (Ints{3, 4}));
  EXPECT_EQ(items_of(from(std::views::iota(5)) | take(2)), (Ints{5, 6}));
}

TEST(From, ReadsNoFurtherInAStreamThanIsAskedFor) {
  std::istringstream text("1 2 3");
  EXPECT_EQ(items_of(from(std::views::istream<int>(text)) | take(2)), (Ints{1, 2}));
  int rest = 0;
  text >> rest;
  EXPECT_EQ(rest, 3);
}

TEST(From, LeavesTheElementsOfAViewAlone) {
  Log words = {"a long word, so that moving it would empty it"};
  const Log copied = items_of(from(std::views::all(words)));
  EXPECT_EQ(copied, words);
}

TEST(Generate, RunsOnlyOnDemandAndTurnsAnExceptionIntoAnError) {
  int calls = 0;
  const auto probe = Probe::on(generate([&]() -> std::optional<Counted> {
                                 if (++calls == 3) throw Boom();
                                 return calls;
                               }),
                               2);
  EXPECT_EQ(calls, 2);
  probe->request(1);
  EXPECT_TRUE(probe->record().failed_with<Boom>());
}

TEST(ErrorSource, NeedsNoDemand) {
  EXPECT_TRUE(Probe::on(failing(), 0)->record().failed_with<Boom>());
}

TEST(Never, IsSilentUntilCancelledAndThenLetsGo) {
  const auto probe = Probe::on(silent());
  EXPECT_EQ(probe.use_count(), 2);
  probe->cancel();
  EXPECT_EQ(probe.use_count(), 1);
  EXPECT_FALSE(probe->record().ended());
}

TEST(Defer, TurnsAnExceptionIntoAnError) {
  EXPECT_TRUE(Probe::on(defer([]() -> Items { throw Boom(); }))->record().failed_with<Boom>());
}

TEST(Interval, ATickWithoutDemandIsAnOverflow) {
  VirtualTime clock;
  StepVerifier(interval(1s, clock), clock, 2)
      .expect_no_event(1s)
      .expect_next(0)
      .expect_no_event(1s)
      .expect_next(1)
      .then_await(1s)
      .verify_error<OverflowError>();
}

TEST(Delay, KeepsItsItemUntilItIsAskedFor) {
  VirtualTime clock;
  StepVerifier(delay(1s, clock), clock, 0)
      .expect_no_event(5s)
      .then_request(1)
      .expect_next(Unit{})
      .verify_complete();
}

TEST(Create, BuffersWhatIsNotYetAskedForAndTellsTheDemand) {
  Manual manual;
  const auto probe = Probe::on(manual.source(), 2);
  EXPECT_EQ(manual.sink->requested(), 2);
  for (const int x : {1, 2, 3}) manual.sink->next(x);
  manual.sink->error(Boom());
  EXPECT_EQ(manual.sink->requested(), 0);
  EXPECT_FALSE(probe->record().ended());
  probe->request(1);
  EXPECT_EQ(probe->record().items, (Ints{1, 2, 3}));
  EXPECT_TRUE(probe->record().failed_with<Boom>());
}

TEST(Create, TheSinkMayBeDestroyedByItsOwnCancelCallback) {
  Manual manual;
  const auto probe = Probe::on(manual.source(), 1, [](Probe& self, int) { self.cancel(); });
  manual.sink->on_cancel([&] { manual.sink.reset(); });
  manual.sink->next(1);
  EXPECT_EQ(manual.sink, nullptr);
  EXPECT_EQ(probe.use_count(), 1);
}

TEST(CreateMono, RunsItsCancelCallbackOnlyForACancelBeforeTheResult) {
  MonoSink<Counted> kept;
  int cancels = 0;
  const Items mono = create_mono<Counted>([&](MonoSink<Counted> sink) {
    sink.on_cancel([&] { ++cancels; });
    kept = std::move(sink);
  });
  const auto served = Probe::on(mono);
  kept.success(1);
  served->cancel();
  EXPECT_EQ(served->record().items, Ints{1});
  EXPECT_EQ(cancels, 0);

  const auto cancelled = Probe::on(mono);
  cancelled->cancel();
  EXPECT_TRUE(kept.cancelled());
  kept.success(2);
  EXPECT_EQ(cancels, 1);
  EXPECT_TRUE(cancelled->record().items.empty());
  EXPECT_EQ(cancelled.use_count(), 1);
}

TEST(CreateMono, ADroppedSinkIsAnErrorThatDoesNotHideAnException) {
  EXPECT_THROW(create_mono([](MonoSink<Unit>) {}) | block(), std::logic_error);
  EXPECT_THROW(create_mono([](MonoSink<Unit>) { throw Boom(); }) | block(), Boom);
}

}  // namespace
}  // namespace tandem::flux::test
