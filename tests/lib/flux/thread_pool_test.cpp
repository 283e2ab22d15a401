#include <latch>

#include "tandem/flux/all.hpp"
#include "threads.hpp"

namespace tandem::flux::test {
namespace {

std::shared_ptr<Probe> run_on(Scheduler& scheduler, const std::function<void()>& action) {
  return Probe::on(from_callable([action] { return action(), Counted(1); }) |
                   subscribe_on(scheduler));
}

TEST(ThreadPool, BoundedElasticHasReactorsLimits) {
  const PoolOptions options = schedulers::bounded_elastic_options();
  EXPECT_EQ(options.threads, 10 * schedulers::cores());
  EXPECT_EQ(options.idle_timeout, 60s);
}

TEST(ThreadPool, GrowsToItsLimitThenQueuesThenRejects) {
  std::latch released(1);
  std::atomic<int> running = 0;
  ThreadPool pool(schedulers::bounded_elastic_options(3, 2));
  EXPECT_EQ(pool.threads(), 0U);
  const auto blocker = [&] { ++running, released.wait(); };
  std::vector<std::shared_ptr<Probe>> accepted(5);
  for (auto& probe : accepted) probe = run_on(pool, blocker);
  EXPECT_TRUE(run_on(pool, blocker)->record().failed_with<RejectedError>());
  EXPECT_TRUE(eventually([&] { return running == 3; }));
  EXPECT_EQ(pool.threads(), 3U);

  accepted.back()->cancel();
  accepted.back() = run_on(pool, blocker);
  released.count_down();
  for (const auto& probe : accepted) EXPECT_TRUE(probe->await().completed());
  EXPECT_EQ(running, 5);
}

TEST(ThreadPool, IdleThreadsEndAndNewOnesStart) {
  ThreadPool pool({.threads = 2, .idle_timeout = 1ms});
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(run_on(pool, [] {})->await().completed());
    EXPECT_TRUE(eventually([&] { return pool.threads() == 0; }));
  }
}

TEST(ThreadPool, ATimerOutlastsTheIdleTimeoutAndOvertakesALaterOne) {
  ThreadPool pool({.threads = 2, .idle_timeout = 1ms});
  const Disposable later = delay(1h, pool) | subscribe();
  const TimePoint start = pool.now();
  delay(20ms, pool) | block();
  EXPECT_GE(pool.now() - start, 20ms);
  later.dispose();
}

TEST(ThreadPool, ATimerFiresWhileAnotherTaskBlocks) {
  std::latch fired(1);
  ThreadPool pool({.threads = 2});
  delay(5ms, pool) | subscribe([&](Unit) { fired.count_down(); });
  EXPECT_TRUE(run_on(pool, [&] { fired.wait(); })->await().completed());
}

TEST(ThreadPool, DestroyingItRejectsWhatWaits) {
  std::shared_ptr<Probe> probe;
  {
    ThreadPool pool({});
    probe = Probe::on(Items(never<Counted>()) | timeout(1h, pool));
  }
  EXPECT_TRUE(probe->record().failed_with<RejectedError>());
}

TEST(ThreadPool, OnlyBoundedElasticThreadsMayBlock) {
  const auto blocks = [] { just(1) | block(); };
  ThreadPool parallel(schedulers::parallel_options());
  ThreadPool elastic(schedulers::bounded_elastic_options());
  EXPECT_TRUE(run_on(parallel, blocks)->await().failed_with<BlockingError>());
  EXPECT_TRUE(run_on(elastic, blocks)->await().completed());
}

TEST(Parallel, RailsRunAtTheSameTime) {
  std::latch all_three(3);
  ThreadPool pool({.threads = 3});
  const auto meet = [&](Items rail) -> Items {
    return std::move(rail) | do_on_next([&](int) { all_three.arrive_and_wait(); });
  };
  EXPECT_EQ(Probe::on(list_of({1, 2, 3}) | parallel(3, pool, meet))->await().items.size(), 3U);
}

TEST(SchedulerSizes, FollowTheCpusThatTheProcessMayUse) {
  cpu_set_t before, one{};
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(schedulers::parallel_options().threads, 1U);
  ASSERT_EQ(sched_setaffinity(0, sizeof before, &before), 0);
  EXPECT_EQ(schedulers::cores(), static_cast<std::size_t>(CPU_COUNT(&before)));
}

}  // namespace
}  // namespace tandem::flux::test
