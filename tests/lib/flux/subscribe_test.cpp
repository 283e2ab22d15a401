#include <cstdlib>
#include <memory>

#include "common.hpp"

namespace tandem::flux::test {
namespace {

using Owned = std::unique_ptr<int>;

Owned owned(int x) { return std::make_unique<int>(x); }
int unowned(Owned p) { return *p; }

TEST(Subscribe, CallsItsThreeFunctions) {
  Log log;
  const auto logging = subscribe([&](int x) { log.push_back(std::to_string(x)); },
                                 [&](const Error& e) { log.push_back(message_of(e)); },
                                 [&] { log.emplace_back("done"); });
  EXPECT_TRUE((just(1, 2) | logging).disposed());
  from_callable([]() -> int { throw Boom(); }) | logging;
  then_failing(list_of({3})) | logging;
  EXPECT_EQ(log, (Log{"1", "2", "done", "boom", "3", "boom"}));
}

TEST(Subscribe, PrintsAnErrorThatHasNoHandler) {
  testing::internal::CaptureStderr();
  failing() | subscribe();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "flux: unhandled error: boom\n");
}

TEST(Subscribe, DisposeCancels) {
  Watch watch;
  const Disposable running = watch.over(silent()) | subscribe();
  EXPECT_FALSE(running.disposed());
  running.dispose();
  EXPECT_TRUE(running.disposed());
  EXPECT_EQ(watch.open, 0);
}

TEST(Block, GivesTheLastItemOrNothingOrThrows) {
  EXPECT_EQ(just(1, 2) | block(), 2);
  EXPECT_EQ(Mono<int>() | block(), std::nullopt);
  EXPECT_THROW(Mono<int>::error(Boom()) | block(), Boom);
}

TEST(Block, IsAnErrorOnAnEventLoopThread) {
  const NonBlockingScope loop;
  EXPECT_THROW(just(1) | block(), BlockingError);
}

TEST(Mono, IsReadyOnlyWithAPlainValue) {
  Mono<Owned> ready = just(owned(1));
  ASSERT_TRUE(ready.ready());
  EXPECT_EQ(*std::move(ready).value(), 1);
  EXPECT_FALSE(Mono<int>(from_callable([] { return 1; })).ready());
}

TEST(MoveOnly, ItemsPassThroughQueuesBuffersAndCombinations) {
  Flux<Owned> source = range(1, 4) | map(owned);
  Flux<Owned> merged = merge(source, Flux<Owned>(just(owned(9)))) | on_backpressure_buffer();
  Flux<std::vector<Owned>> lists = std::move(merged) | limit_rate(2) | buffer(2);
  Flux<Owned> flat = std::move(lists) | flat_map_iterable([](std::vector<Owned> v) { return v; });
  const auto add = [](Owned a, Owned b) { return owned(*a + *b); };
  EXPECT_EQ(items_of(zip(add, flat, source) | map(unowned)), (Ints{2, 4, 6, 8}));
}

TEST(MoveOnly, ItemsAreSortedGroupedAndDelayed) {
  VirtualTime clock;
  const Flux<Owned> sorted_items =
      range(1, 3) | map(owned) | sort([](const Owned& a, const Owned& b) { return *a > *b; });
  const Flux<Owned> regrouped = sorted_items | group_by([](const Owned&) { return 0; }) |
                                concat_map([](Flux<Owned> group) { return group; });
  StepVerifier(regrouped | delay_elements(1s, clock) | map(unowned), clock)
      .then_await(3s)
      .expect_next(3, 2, 1)
      .verify_complete();
}

TEST(MoveOnly, APublisherThatCannotBeCopiedRunsOnce) {
  std::vector<Owned> items;
  items.push_back(owned(1));
  const Flux<int> once = from(std::move(items)) | map(unowned);
  EXPECT_EQ(once | block(), 1);
  EXPECT_THROW(once | block(), std::logic_error);
}

TEST(Processor, PassesDemandAndCancelThroughAndTakesOneOfEachSide) {
  const Processor<Counted, Counted> odd_only(filter([](int x) { return x % 2 == 1; }));
  Watch watch;
  watch.over(naturals(100)) | subscribe_with(odd_only);
  EXPECT_EQ(watch.requested, 0);
  const auto probe = Probe::on(odd_only, 2);
  EXPECT_EQ(probe->record().items, (Ints{1, 3}));
  EXPECT_EQ(watch.requested, 4);

  EXPECT_TRUE((silent() | subscribe_with(odd_only)).disposed());
  EXPECT_TRUE(Probe::on(odd_only)->record().failed_with<std::logic_error>());
  probe->cancel();
  EXPECT_EQ(watch.open, 0);
}

}  // namespace
}  // namespace tandem::flux::test
