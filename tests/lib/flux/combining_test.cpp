#include "common.hpp"

namespace tandem::flux::test {
namespace {

using Expand = std::function<Items(int)>;

TEST(FlatMap, Runs256InnersAndPrefetches32OfEach) {
  Watch outer, inner;
  const auto probe = Probe::on(outer.over(naturals(1000)) |
                               flat_map(Expand([&](int) { return inner.over(silent()); })));
  EXPECT_EQ(outer.requested, 256);
  EXPECT_EQ(inner.open, 256);
  EXPECT_EQ(inner.requested, 256 * 32);
  probe->cancel();
  EXPECT_EQ(inner.open, 0);
}

TEST(FlatMap, AnInnerErrorCancelsTheRest) {
  Watch inner;
  const auto probe = Probe::on(naturals(9) | flat_map(Expand([&](int x) {
                                 return x == 3 ? failing() : inner.over(silent());
                               })),
                               0);
  EXPECT_TRUE(probe->record().failed_with<Boom>());
  EXPECT_EQ(inner.open, 0);
}

TEST(FlatMap, AnErrorStopsAnEndlessSource) {
  const auto probe = Probe::on(
      naturals(2'000'000'000) |
      flat_map(Expand([](int x) { return x == 3 ? throw Boom() : naturals(1); }), unbounded));
  EXPECT_TRUE(probe->record().failed_with<Boom>());
  const auto inner_fails = Probe::on(naturals(2'000'000'000) |
                                     flat_map(Expand([](int) { return failing(); }), unbounded));
  EXPECT_TRUE(inner_fails->record().failed_with<Boom>());
}

TEST(FlatMap, AnExceptionInsideAShortInnerBecomesTheError) {
  const Expand risky = [](int x) {
    return just(x, x) | map([](int y) { return y == 1 ? throw Boom() : Counted(y); });
  };
  for (const Items& pipeline :
       {Items(naturals(3) | flat_map(risky)), Items(naturals(3) | concat_map(risky))}) {
    const Probe::Record record = Probe::on(pipeline)->record();
    EXPECT_EQ(record.items, (Ints{0, 0}));
    EXPECT_TRUE(record.failed_with<Boom>());
  }
}

TEST(ConcatMap, AsksForOneItemAtATimeAndPassesDemandOn) {
  Watch outer;
  Manual inner;
  const auto probe = Probe::on(
      outer.over(naturals(9)) | concat_map(Expand([&](int) { return inner.source(); })), 3);
  EXPECT_EQ(outer.requested, 1);
  inner.sink->next(1);
  inner.sink->complete();
  EXPECT_EQ(outer.requested, 2);
  EXPECT_EQ(inner.sink->requested(), 2);
  probe->cancel();
}

TEST(ConcatMap, AnOuterErrorDoesNotWaitForTheInner) {
  Watch inner;
  const auto probe = Probe::on(then_failing(naturals(1)) |
                               concat_map(Expand([&](int) { return inner.over(silent()); })));
  EXPECT_TRUE(probe->record().failed_with<Boom>());
  EXPECT_EQ(inner.open, 0);
}

TEST(Merge, InterleavesItemsAsTheyCome) {
  Manual a, b;
  const auto probe = Probe::on(a.source() | merge_with(b.source()));
  b.sink->next(1);
  a.sink->next(2);
  a.sink->complete();
  b.sink->next(3);
  EXPECT_FALSE(probe->record().ended());
  b.sink->complete();
  EXPECT_EQ(probe->record().items, (Ints{1, 2, 3}));
  EXPECT_TRUE(probe->record().completed());
}

TEST(Merge, TakesAListOfSources) {
  EXPECT_EQ(Probe::on(merge(std::vector{naturals(2), naturals(1)}))->record().items,
            (Ints{0, 1, 0}));
}

TEST(Zip, CompletesWithoutDemandOnceOneSourceIsDrainedAndCancelsTheRest) {
  Manual a, b;
  const auto probe =
      Probe::on(a.source() | zip_with(b.source(), [](int x, int y) { return Counted(x + y); }), 1);
  EXPECT_EQ(a.requested, 32);
  a.sink->next(1);
  a.sink->complete();
  EXPECT_FALSE(probe->record().ended());
  b.sink->next(10);
  EXPECT_EQ(probe->record().items, Ints{11});
  EXPECT_TRUE(probe->record().completed());
  EXPECT_TRUE(b.sink->cancelled());
}

TEST(Zip, GivesTuplesOfAnyNumberOfTypes) {
  using Row = std::tuple<int, char, double>;
  EXPECT_EQ(items_of(zip(range(1, 9), just('a', 'b'), just(0.5, 1.5, 2.5))),
            (std::vector<Row>{{1, 'a', 0.5}, {2, 'b', 1.5}}));
  EXPECT_TRUE(items_of(zip(std::vector<Items>{})).empty());
}

TEST(First, AnySignalWinsAndTheOthersAreCancelled) {
  for (const Items& winner : {naturals(2), naturals(0), failing()}) {
    Watch loser;
    const auto record = Probe::on(first(loser.over(silent()), winner))->record();
    const auto alone = Probe::on(winner)->record();
    EXPECT_EQ(record.items, alone.items);
    EXPECT_EQ(record.completions, alone.completions);
    EXPECT_EQ(record.errors, alone.errors);
    EXPECT_EQ(loser.started, 1);
    EXPECT_EQ(loser.open, 0);
  }
}

using Group = GroupedFlux<int, Counted>;

Flux<Group> by_remainder(const Items& source) {
  return source | group_by([](int x) { return x % 3; });
}

TEST(GroupBy, SortsItemsByKey) {
  const auto sums =
      by_remainder(naturals(1000)) | flat_map([](const Group& group) -> Items {
        return group | reduce(Counted(group.key() * 1'000'000), [](int a, int b) { return a + b; });
      });
  EXPECT_EQ(Probe::on(sorted(sums))->record().items, (Ints{166'833, 1'166'167, 2'166'500}));
}

TEST(GroupBy, AGroupThatNobodyTakesHoldsNothingUp) {
  EXPECT_EQ(by_remainder(naturals(1000)) | count() | block(), 3);
}

TEST(GroupBy, TheSourceRunsUntilTheLastGroupIsCancelled) {
  Manual manual;
  std::shared_ptr<Probe> probe;
  by_remainder(manual.source()) | take(1) |
      subscribe([&](const Group& group) { probe = Probe::on(group); });
  for (const int x : {0, 1, 3}) manual.sink->next(x);
  EXPECT_EQ(probe->record().items, (Ints{0, 3}));
  EXPECT_EQ(manual.open, 1);
  probe->cancel();
  EXPECT_EQ(manual.open, 0);
}

TEST(Share, SubscribesOnceFromTheFirstSubscriberToTheLast) {
  Manual manual;
  const Items shared = manual.source() | share();
  const auto early = Probe::on(shared);
  manual.sink->next(1);
  const auto late = Probe::on(shared);
  manual.sink->next(2);
  early->cancel();
  manual.sink->next(3);
  late->cancel();
  EXPECT_EQ(early->record().items, (Ints{1, 2}));
  EXPECT_EQ(late->record().items, (Ints{2, 3}));
  EXPECT_EQ(manual.started, 1);
  EXPECT_EQ(manual.open, 0);
  Probe::on(shared)->cancel();
  EXPECT_EQ(manual.started, 2);
}

TEST(Share, KeepsThePaceOfTheSlowest) {
  Manual manual;
  const Items shared = manual.source() | share();
  const auto fast = Probe::on(shared);
  const auto slow = Probe::on(shared, 0);
  for (int i = 0; i < 1000; ++i) manual.sink->next(i);
  manual.sink->complete();
  EXPECT_EQ(fast->record().items.size(), 256U);
  slow->request(192);
  EXPECT_EQ(fast->record().items.size(), 448U);
  slow->cancel();
  EXPECT_EQ(fast->record().items.size(), 1000U);
}

TEST(Zip, SubscribesInOrderAndStopsAtASourceThatHasFailed) {
  EXPECT_TRUE(
      Probe::on(zip(std::plus<>(), failing(), Items()) | map([](int x) { return Counted(x); }))
          ->record()
          .failed_with<Boom>());
  Watch second;
  const Items throwing = naturals(2) | do_on_next([](int x) { x == 0 ? void() : throw Boom(); });
  zip(throwing, second.over(naturals(2))) | subscribe({}, detail::Ignore{});
  EXPECT_EQ(second.started, 0);
}

TEST(ConcatMap, AsksForNothingBeforeTheFirstDemand) {
  Watch watch;
  const auto probe =
      Probe::on(watch.over(naturals(3)) | concat_map([](int) { return silent(); }), 0);
  EXPECT_EQ(watch.requested, 0);
  probe->request(5);
  probe->request(5);
  EXPECT_EQ(watch.requested, 1);
  probe->cancel();
}

TEST(CombineLatest, CombinesSourcesOfDifferentTypes) {
  const auto repeated = [](const std::unique_ptr<char>& letter, int n) {
    return std::string(n, *letter);
  };
  EXPECT_EQ(items_of(combine_latest(repeated, just(std::make_unique<char>('a')), just(1, 2))),
            (Log{"a", "aa"}));
  EXPECT_TRUE(items_of(combine_latest(std::vector<Items>())).empty());
}

}  // namespace
}  // namespace tandem::flux::test
