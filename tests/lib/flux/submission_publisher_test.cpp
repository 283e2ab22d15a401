#include "tandem/flux/all.hpp"
#include "threads.hpp"

namespace tandem::flux::test {
namespace {

class Submission : public testing::Test {
 protected:
  /// Returns once the thread's 257th submit has had time to go wrong.
  std::jthread submit_257() {
    std::jthread thread([this] {
      thrown_ = detail::attempt([this] {
        for (int i = 0; i < 257; ++i) publisher_.submit(i), ++submitted_;
      });
    });
    EXPECT_TRUE(eventually([this] { return submitted_ >= 256; }));
    std::this_thread::sleep_for(20ms);
    EXPECT_EQ(submitted_, 256);
    return thread;
  }

  ThreadPool pool_{{}};
  SubmissionPublisher<Counted> publisher_{pool_};
  std::atomic<int> submitted_ = 0;
  Error thrown_;
};

TEST_F(Submission, The257thSubmitWaitsForDemandAndCloseDeliversTheBuffer) {
  const auto probe = Probe::on(publisher_.flux(), 0);
  std::jthread producer = submit_257();
  EXPECT_FALSE(publisher_.offer(-1));
  EXPECT_EQ(publisher_.lag(), 256);
  probe->request(1);
  producer.join();
  publisher_.close();
  probe->request(256);
  EXPECT_EQ(probe->await().items, first_numbers(257));
  EXPECT_TRUE(probe->record().completed());
}

TEST_F(Submission, ACancelFreesAWaitingSubmit) {
  const auto probe = Probe::on(publisher_.flux(), 0);
  std::jthread producer = submit_257();
  probe->cancel();
  producer.join();
  EXPECT_EQ(submitted_, 257);
  EXPECT_EQ(publisher_.subscribers(), 0U);
}

TEST_F(Submission, ClosingFailsAWaitingSubmit) {
  const auto probe = Probe::on(publisher_.flux(), 0);
  std::jthread producer = submit_257();
  publisher_.close();
  producer.join();
  EXPECT_TRUE(thrown_ && holds<std::logic_error>(thrown_));
  probe->cancel();
}

TEST_F(Submission, EachSubscriberHasABufferOfItsOwn) {
  const auto stalled = Probe::on(publisher_.flux(), 0);
  const auto eager = Probe::on(publisher_.flux());
  for (int i = 0; i < 256; ++i) EXPECT_TRUE(publisher_.offer(i));
  ASSERT_TRUE(eventually([&] { return eager->record().items.size() == 256; }));
  EXPECT_FALSE(publisher_.offer(256));
  publisher_.fail(Boom());
  stalled->request(unbounded);
  EXPECT_EQ(eager->await().items, first_numbers(257));
  EXPECT_EQ(stalled->await().items, first_numbers(256));
  EXPECT_TRUE(stalled->record().failed_with<Boom>());
  EXPECT_TRUE(Probe::on(publisher_.flux())->await().failed_with<Boom>());
}

TEST_F(Submission, ASubmitThatWouldWaitOnALoopThreadIsAnError) {
  const auto probe = Probe::on(publisher_.flux(), 0);
  const NonBlockingScope loop;
  for (int i = 0; i < 256; ++i) publisher_.submit(i);
  EXPECT_THROW(publisher_.submit(0), BlockingError);
  probe->cancel();
}

TEST_F(Submission, TwoThreadsLoseNothing) {
  const auto probe = Probe::on(publisher_.flux(), 1, one_more);
  const auto submit = [this] {
    for (int i = 0; i < 2000; ++i) publisher_.submit(i);
  };
  race(submit, submit);
  publisher_.close();
  EXPECT_EQ(probe->await().items.size(), 4000U);
}

TEST(SubmissionOfMoveOnlyItems, TakesOneSubscriber) {
  SubmissionPublisher<std::unique_ptr<int>> publisher(schedulers::immediate());
  const Items items = publisher.flux() | map([](std::unique_ptr<int> p) { return Counted(*p); });
  const auto probe = Probe::on(items);
  EXPECT_TRUE(Probe::on(items)->record().failed_with<std::logic_error>());
  publisher.submit(std::make_unique<int>(4));
  EXPECT_EQ(probe->record().items, Ints{4});
}

}  // namespace
}  // namespace tandem::flux::test
