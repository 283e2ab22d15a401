#include <boost/asio/awaitable.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "tandem/flux/all.hpp"
#include "tandem/flux/asio/operation.hpp"
#include "tandem/flux/asio/scheduler.hpp"
#include "threads.hpp"

namespace tandem::flux::test {
namespace {

namespace asio = boost::asio;

class Asio : public testing::Test {
 protected:
  Items wait_for(asio::steady_timer& timer) {
    return from_asio(timer.get_executor(),
                     [&timer](auto done) { timer.async_wait(std::move(done)); }) |
           map([](Unit) { return Counted(1); });
  }

  /// Whether the context ran out of work, as it does when nothing is left waiting.
  bool runs_dry() {
    context_.run_for(20s);
    return context_.stopped();
  }

  asio::io_context context_;
  AsioScheduler scheduler_{context_.get_executor()};
};

TEST_F(Asio, RunsTimersInOrderAndForgetsCancelledOnes) {
  Ints order;
  const Disposable never_due = delay(1h, scheduler_) | subscribe();
  delay(0ms, scheduler_) | subscribe([&](Unit) { order.push_back(1); });
  delay(5ms, scheduler_) | subscribe([&](Unit) { order.push_back(2), never_due.dispose(); });
  EXPECT_TRUE(runs_dry());
  EXPECT_EQ(order, (Ints{1, 2}));
}

TEST_F(Asio, TakesTasksFromOtherThreadsAndForbidsBlocking) {
  const auto work = asio::make_work_guard(context_);
  const std::jthread loop([this] { context_.run(); });
  const Ints numbers = first_numbers(1000);
  EXPECT_EQ(Probe::on(spaced(list_of(numbers), scheduler_) | publish_on(scheduler_))->await().items,
            numbers);
  const auto blocking =
      Probe::on(list_of({1}) | publish_on(scheduler_), 1, [](Probe&, int) { just(1) | block(); });
  EXPECT_TRUE(blocking->await().failed_with<BlockingError>());
  context_.stop();
}

TEST_F(Asio, ADestroyedSchedulerRejectsItsTasks) {
  std::shared_ptr<Probe> posted, timed;
  {
    AsioScheduler scheduler(context_.get_executor());
    posted = Probe::on(list_of({1}) | subscribe_on(scheduler));
    timed = Probe::on(spaced(list_of({1}), scheduler));
  }
  EXPECT_TRUE(runs_dry());
  EXPECT_TRUE(posted->record().failed_with<RejectedError>());
  EXPECT_TRUE(timed->record().failed_with<RejectedError>());
}

TEST_F(Asio, AnOperationGivesItsResultOrItsErrorCode) {
  const auto ending_with = [this](boost::system::error_code code) {
    return Probe::on(
        from_asio<Counted>(context_.get_executor(), [code](auto done) { done(code, 5); }));
  };
  asio::steady_timer timer(context_, 1ms);
  const auto waited = Probe::on(wait_for(timer));
  const auto read = ending_with({});
  const auto refused = ending_with(asio::error::connection_refused);
  EXPECT_TRUE(runs_dry());
  EXPECT_TRUE(waited->record().completed());
  EXPECT_EQ(read->record().items, Ints{5});
  EXPECT_TRUE(refused->record().failed_with<boost::system::system_error>());
}

TEST_F(Asio, ACancelReachesTheOperation) {
  asio::steady_timer timer(context_, 1h);
  const auto probe = Probe::on(wait_for(timer) | timeout(5ms, scheduler_));
  EXPECT_TRUE(runs_dry());
  EXPECT_TRUE(probe->record().failed_with<TimeoutError>());
  EXPECT_EQ(probe.use_count(), 1);
}

asio::awaitable<int> await_mono(Mono<int> mono) {
  co_return *co_await async_subscribe(std::move(mono), asio::use_awaitable);
}

TEST_F(Asio, AnAsioCoroutineAwaitsAMonoFromAnotherThread) {
  ThreadPool pool({});
  int result = 0;
  asio::co_spawn(context_, await_mono(delay(5ms, pool) | then(just(7))),
                 [&](const Error&, int x) { result = x; });
  EXPECT_TRUE(runs_dry());
  EXPECT_EQ(result, 7);
}

TEST_F(Asio, AnAsioCancellationReachesTheMono) {
  asio::cancellation_signal cancel;
  Error result;
  async_subscribe(
      delay(1h, scheduler_),
      asio::bind_cancellation_slot(
          cancel.slot(), asio::bind_executor(context_, [&](Error error, std::optional<Unit>) {
            result = std::move(error);
          })));
  cancel.emit(asio::cancellation_type::terminal);
  EXPECT_TRUE(runs_dry());
  EXPECT_TRUE(result && holds<boost::system::system_error>(result));
}

}  // namespace
}  // namespace tandem::flux::test
