#include "common.hpp"

namespace tandem::flux::test {
namespace {

TEST(Map, AnExceptionCancelsTheSourceAndBecomesTheError) {
  Watch watch;
  const auto probe = Probe::on(watch.over(naturals(9)) |
                               map([](const Counted& x) { return x == 2 ? throw Boom() : x; }));
  EXPECT_EQ(probe->record().items, (Ints{0, 1}));
  EXPECT_TRUE(probe->record().failed_with<Boom>());
  EXPECT_EQ(watch.open, 0);
}

TEST(Take, NeverAsksForMoreThanItsCount) {
  Watch watch;
  const auto probe = Probe::on(watch.over(silent()) | take(3), 2);
  EXPECT_EQ(watch.requested, 2);
  probe->request(unbounded);
  EXPECT_EQ(watch.requested, 3);
  probe->cancel();
}

TEST(Take, OfNoneDoesNotSubscribe) {
  Watch watch;
  EXPECT_TRUE(Probe::on(watch.over(silent()) | take(0), 0)->record().completed());
  EXPECT_EQ(watch.started, 0);
}

TEST(Buffer, AsksForWholeBuffersAndKeepsTheLastUntilItIsWanted) {
  Watch watch;
  StepVerifier(watch.over(naturals(5)) | map([](int x) { return x; }) | buffer(3), 1)
      .expect_next({0, 1, 2})
      .then([&] { EXPECT_EQ(watch.requested, 3); })
      .then_request(1)
      .expect_next({3, 4})
      .verify_complete();
}

TEST(CollectMap, KeepsTheLatestValueOfEachKey) {
  const auto table =
      range(1, 4) | collect_map([](int x) { return x % 2; }, std::negate<>()) | block();
  EXPECT_EQ(table, (std::map<int, int>{{0, -4}, {1, -3}}));
}

TEST(Distinct, TakesKeysThatOnlyHaveAnOrder) {
  const std::pair a(1, 2), b(2, 1);
  EXPECT_EQ(items_of(just(a, b, a) | distinct()), (std::vector{a, b}));
}

TEST(ByTime, TakeAndSkipSplitASequence) {
  VirtualTime clock;
  const Items ticks = naturals(5) | delay_elements(1s, clock);
  const auto taken = Probe::on(ticks | take(2500ms, clock));
  const auto skipped = Probe::on(ticks | skip(2500ms, clock));
  clock.advance_by(2500ms);
  EXPECT_EQ(taken->record().items, (Ints{0, 1}));
  EXPECT_TRUE(taken->record().completed());
  clock.advance_by(2500ms);
  EXPECT_EQ(skipped->record().items, (Ints{2, 3, 4}));
}

Items logged(const Items& source, Log& log) {
  const auto note = [&log](const char* event) {
    return std::function<void()>([&log, event] { log.emplace_back(event); });
  };
  return source | do_on_subscribe(note("subscribe")) | do_on_cancel(note("cancel")) |
         do_on_error(note("error")) | do_on_complete(note("complete")) |
         do_on_terminate(note("terminate")) |
         do_on_next([&log](int x) { log.push_back(std::to_string(x)); }) |
         do_finally([&log](Ending how) {
           log.push_back("finally " + std::to_string(static_cast<int>(how)));
         });
}

TEST(Hooks, SeeEachKindOfEndOnce) {
  Log log;
  for (const Items& source : {naturals(1), failing(), silent()})
    Probe::on(logged(source, log))->cancel();
  EXPECT_EQ(log, (Log{"subscribe", "0", "complete", "terminate", "finally 0",  //
                      "subscribe", "error", "terminate", "finally 1",          //
                      "subscribe", "cancel", "finally 2"}));
}

TEST(Hooks, AnExceptionBecomesTheErrorButGivesAMonoNoSecondItem) {
  const Items mono = just(Counted(1)) | do_on_complete([] { throw Boom(); }) | on_error_return(2);
  const auto probe = Probe::on(mono);
  EXPECT_EQ(probe->record().items, Ints{1});
  EXPECT_TRUE(probe->record().failed_with<Boom>());
}

TEST(Arguments, OutOfRangeAreRefusedAtOnce) {
  EXPECT_THROW(take(-1), std::invalid_argument);
  EXPECT_THROW(skip(-1), std::invalid_argument);
  EXPECT_THROW(buffer(0), std::invalid_argument);
  EXPECT_THROW(limit_rate(0), std::invalid_argument);
  EXPECT_THROW(limit_rate(unbounded), std::invalid_argument);
  EXPECT_THROW(flat_map(naturals, 0), std::invalid_argument);
  EXPECT_THROW(retry(-1), std::invalid_argument);
  EXPECT_THROW(interval(0s, schedulers::immediate()), std::invalid_argument);
}

TEST(MoveOnlyItems, PassThroughTheOperatorsThatKeepThem) {
  using Box = std::unique_ptr<int>;
  VirtualTime clock;
  const auto alone = [](Box box) { return Flux<Box>(just(std::move(box))); };
  int last = 0;
  range(1, 5) | map([](int x) { return std::make_unique<int>(x); }) | take_last(3) |
      take_until([](const Box& box) { return *box == 4; }) | window(2) |
      flat_map_sequential(detail::Identity{}) | switch_map(alone) | sample(1s, clock) |
      buffer_timeout(2, 1s, clock) | subscribe([&](std::vector<Box> boxes) { last = *boxes[0]; });
  EXPECT_EQ(last, 4);
}

}  // namespace
}  // namespace tandem::flux::test
