#include <random>

#include "random_pipeline.hpp"
#include "tandem/flux/all.hpp"
#include "threads.hpp"

namespace tandem::flux::test {
namespace {

using Inners = std::function<Items(int)>;

constexpr int race_rounds = 200;

class Races : public testing::Test {
 protected:
  /// With no spinning, so that a busy machine does not slow the tests down.
  ThreadPool pool_{{.threads = 3}};
};

std::size_t entry_named(const std::string& name) {
  return std::ranges::find(catalogue(), name, &Entry::name) - catalogue().begin();
}

/// Each entry in turn, between a source on the pool and two random entries.
void for_random_pipelines(Scheduler& pool, const std::function<void(RandomPipeline&, int)>& test) {
  std::minstd_rand random(1);
  for (std::size_t round = 0; round < 3 * catalogue().size(); ++round) {
    Ints input(random() % 40);
    for (int& x : input) x = static_cast<int>(random() % 10);
    RandomPipeline pipeline(input, {entry_named("publish_on"), round, random(), random()}, pool);
    SCOPED_TRACE(pipeline.names);
    test(pipeline, static_cast<int>(random() % 20));
    ASSERT_TRUE(eventually([&] { return pipeline.watch.open == 0; }));
  }
}

TEST_F(Races, RequestsFromTwoThreadsGiveTheModelsResult) {
  for_random_pipelines(pool_, [](RandomPipeline& pipeline, int /*chance*/) {
    const auto probe = Probe::on(pipeline.flux, 0);
    const auto ask = [&] {
      for (std::size_t i = 0; i <= pipeline.expected.size() / 2; ++i) probe->request(1);
    };
    race(ask, ask);
    const Probe::Record record = probe->await();
    EXPECT_EQ(record.items, pipeline.expected);
    EXPECT_TRUE(record.completed()) << record.breach;
  });
}

TEST_F(Races, ACancelFromAnotherThreadReleasesEverything) {
  for_random_pipelines(pool_, [](RandomPipeline& pipeline, int chance) {
    const auto probe = Probe::on(pipeline.flux, 1, one_more);
    std::this_thread::sleep_for(chance * 10us);
    race([&] { probe->request(chance % 4); }, [&] { probe->cancel(); });
    EXPECT_TRUE(eventually([&] { return probe.use_count() == 1; }));
    EXPECT_EQ(probe->record().breach, "");
  });
}

TEST_F(Races, ConcatMapKeepsTheOrderOfTenThousandInners) {
  const Ints numbers = first_numbers(10'000);
  const Inners on_pool = [this](int x) { return list_of({x}) | subscribe_on(pool_); };
  EXPECT_EQ(Probe::on(list_of(numbers) | concat_map(on_pool))->await().items, numbers);
}

TEST_F(Races, ConcatLeavesNothingSubscribedWhenCompletionMeetsCancel) {
  for (int i = 0; i < race_rounds; ++i) {
    Manual a;
    Watch endless;
    const auto probe = Probe::on(concat(a.source(), endless.over(never<Counted>())));
    race([&] { a.sink->complete(); }, [&] { probe->cancel(); });
    ASSERT_EQ(endless.open, 0);
  }
}

TEST_F(Races, MergeGivesOneErrorWhenCompletionMeetsFailure) {
  for (int i = 0; i < race_rounds; ++i) {
    Manual a, b;
    const auto probe = Probe::on(merge(a.source(), b.source()));
    race([&] { a.sink->complete(); }, [&] { b.sink->error(Boom()); });
    ASSERT_TRUE(probe->record().failed_with<Boom>());
  }
}

void feed(const FluxSink<Counted>& sink) {
  for (int i = 0; i < 5000; ++i) sink.next(i);
}

TEST_F(Races, MergeFromTwoThreadsNeverOverlaps) {
  Manual a, b;
  const auto probe = Probe::on(merge(a.source(), b.source()));
  race([&] { feed(*a.sink), a.sink->complete(); }, [&] { feed(*b.sink), b.sink->complete(); });
  EXPECT_EQ(probe->record().items.size(), 10'000U);
  EXPECT_TRUE(probe->record().completed());
}

TEST_F(Races, OneSinkTakesItemsFromTwoThreads) {
  Manual manual;
  const auto probe = Probe::on(manual.source(), 1, one_more);
  race([&] { feed(*manual.sink); }, [&] { feed(*manual.sink); });
  manual.sink->complete();
  EXPECT_EQ(probe->record().items.size(), 10'000U);
  EXPECT_TRUE(probe->record().completed());
}

TEST_F(Races, FlatMapThenPublishOnLosesNoItem) {
  const Inners two = [](int x) { return list_of({x, x}); };
  const Items pipeline = Items(list_of(first_numbers(1000)) | flat_map(two)) | publish_on(pool_);
  for (int i = 0; i < 10; ++i) ASSERT_EQ(Probe::on(pipeline)->await().items.size(), 2000U);
}

TEST_F(Races, FlatMapDeliversWhileItsSourceBlocks) {
  std::atomic<int> delivered = 0;
  const Items conversation = generate([&, sent = 0]() mutable -> std::optional<Counted> {
    if (sent == 3 || !eventually([&] { return delivered == sent; })) return std::nullopt;
    return sent++;
  });
  const Inners on_pool = [this](int x) { return list_of({x}) | subscribe_on(pool_); };
  const auto probe =
      Probe::on(conversation | flat_map(on_pool), unbounded, [&](Probe&, int) { ++delivered; });
  EXPECT_EQ(probe->await().items, first_numbers(3));
}

TEST_F(Races, AHandOverBetweenTwoThreadsKeepsTheOrder) {
  const Ints numbers = first_numbers(20'000);
  const Items produced = list_of(numbers) | subscribe_on(pool_);
  EXPECT_EQ(Probe::on(produced | publish_on(pool_))->await().items, numbers);
}

TEST_F(Races, ATimeoutOfZeroComesAfterOnSubscribe) {
  for (int i = 0; i < race_rounds; ++i) {
    const auto record =
        Probe::on(Items(never<Counted>()) | timeout(0s, pool_, list_of({1})))->await();
    ASSERT_TRUE(record.completed()) << record.breach;
    ASSERT_EQ(record.items, Ints{1});
  }
}

TEST_F(Races, ACancelStopsAFusedChainThatEmitsNothing) {
  std::atomic<bool> running = false;
  const auto probe =
      Probe::on(range(std::int64_t{0}, unbounded) | map([](std::int64_t) { return Counted(0); }) |
                filter([&](int) { return !(running = true); }) | subscribe_on(pool_));
  ASSERT_TRUE(eventually([&] { return running.load(); }));
  probe->cancel();
  EXPECT_TRUE(eventually([&] { return probe.use_count() == 1; }));
}

TEST_F(Races, DirectRequestsReachAProducerThatNeverReturns) {
  const Items endless = create<Counted>([](const FluxSink<Counted>& sink) {
    while (!sink.cancelled()) sink.requested() > 0 ? sink.next(1) : std::this_thread::yield();
  });
  const auto probe = Probe::on(endless | subscribe_on(pool_, Requests::direct), 1);
  ASSERT_TRUE(eventually([&] { return probe->record().items.size() == 1; }));
  probe->request(1);
  EXPECT_TRUE(eventually([&] { return probe->record().items.size() == 2; }));
  probe->cancel();
}

TEST_F(Races, SubscribersComeAndGoOnASharedSource) {
  const Items shared = Items(list_of(first_numbers(500)) | subscribe_on(pool_)) | share();
  const auto visit = [&] {
    for (int i = 0; i < 30; ++i) {
      const Probe::Record record = Probe::on(shared | take(Demand{20} * i), 1, one_more)->await();
      EXPECT_TRUE(record.completed());
      EXPECT_EQ(std::ranges::adjacent_find(record.items, [](int a, int b) { return b != a + 1; }),
                record.items.end());
    }
  };
  race(visit, visit);
}

TEST_F(Races, ASwitchMeetsTheItemsOfTheInnerBefore) {
  const Inners endless = [this](int x) -> Items {
    if (x == race_rounds) return list_of({x});
    return Items(generate([x] { return std::optional<Counted>(x); })) | subscribe_on(pool_);
  };
  Manual outer;
  const auto probe = Probe::on(outer.source() | switch_map(endless), 1, one_more);
  for (int x = 0; x <= race_rounds; ++x) {
    outer.sink->next(x);
    std::this_thread::sleep_for(20us);
  }
  outer.sink->complete();
  const Probe::Record record = probe->await();
  ASSERT_TRUE(record.completed()) << record.breach;
  EXPECT_TRUE(std::ranges::is_sorted(record.items));
  EXPECT_EQ(record.items.back(), race_rounds);
}

TEST_F(Races, CombineLatestGivesARowForEachItemOfTwoThreads) {
  Manual a, b;
  const auto probe =
      Probe::on(combine_latest([](int x, int y) { return Counted(x + y); }, a.source(), b.source()),
                1, one_more);
  a.sink->next(0);
  race([&] { feed(*a.sink), a.sink->complete(); },
       [&] { b.sink->next(0), feed(*b.sink), b.sink->complete(); });
  const Probe::Record record = probe->record();
  ASSERT_TRUE(record.completed()) << record.breach;
  EXPECT_GT(record.items.size(), 5000U);
  EXPECT_TRUE(std::ranges::is_sorted(record.items));
  EXPECT_EQ(record.items.back(), 2 * 4999);
}

TEST_F(Races, SampleKeepsTheOrderAndTheLastItem) {
  const Probe::Record record =
      Probe::on(list_of(first_numbers(5000)) | sample(20us, pool_))->await();
  ASSERT_TRUE(record.completed()) << record.breach;
  EXPECT_EQ(std::ranges::adjacent_find(record.items, std::greater_equal<>()), record.items.end());
  EXPECT_EQ(record.items.back(), 4999);
}

TEST_F(Races, BufferTimeoutDeliversWhileItsSourceBlocks) {
  std::atomic<int> delivered = 0;
  const Items conversation = generate([&, sent = 0]() mutable -> std::optional<Counted> {
    if (!eventually([&] { return delivered == sent; }) || sent == 3) return std::nullopt;
    return sent++;
  });
  const Items batches = conversation | buffer_timeout(10, 1us, pool_) |
                        map([](const auto& batch) { return batch.back(); });
  EXPECT_EQ(Probe::on(batches, unbounded, [&](Probe&, int) { ++delivered; })->await().items,
            first_numbers(3));
}

TEST_F(Races, EverySubscriberOfACacheGetsEveryItem) {
  const Ints numbers = first_numbers(200);
  for (int i = 0; i < 20; ++i) {
    Watch watch;
    const Items cached = Items(watch.over(list_of(numbers)) | publish_on(pool_, 4)) | cache();
    const auto visit = [&] { EXPECT_EQ(Probe::on(cached, 1, one_more)->await().items, numbers); };
    race(visit, visit);
    ASSERT_EQ(watch.started, 1);
  }
}

TEST_F(Races, AResourceIsReleasedOnceWhenItsArrivalMeetsCancel) {
  for (int i = 0; i < race_rounds; ++i) {
    Manual acquire;
    std::atomic<int> held = 0;
    const auto probe = Probe::on(using_when(
        acquire.source(), [&](int x) { return ++held, list_of({x}); },
        [&](int) { return --held, Items(); }));
    race([&] { acquire.sink->next(1); }, [&] { probe->cancel(); });
    ASSERT_EQ(held, 0);
  }
}

}  // namespace
}  // namespace tandem::flux::test
