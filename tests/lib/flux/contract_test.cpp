// The Reactive Streams rules, by number, for every entry of the catalogue on each kind of source.

#include <gtest/gtest.h>
#include <algorithm>
#include <tuple>

#include "catalogue.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"

namespace tandem::flux::test {
namespace {

enum class Feed { fused, erased, asynchronous };

struct Trial {
  const Entry* entry;
  Feed feed;
};

std::vector<Trial> all_trials() {
  std::vector<Trial> trials;
  for (const Entry& entry : catalogue()) {
    if (entry.fuse) trials.push_back({&entry, Feed::fused});
    trials.push_back({&entry, Feed::erased});
    trials.push_back({&entry, Feed::asynchronous});
  }
  return trials;
}

std::string trial_name(const testing::TestParamInfo<Trial>& info) {
  const char* feeds[] = {"_on_fused", "_on_erased", "_on_asynchronous"};
  return info.param.entry->name + feeds[static_cast<int>(info.param.feed)];
}

class Contract : public testing::TestWithParam<Trial> {
 protected:
  const Entry& entry() const { return *GetParam().entry; }

  Items pipeline(const Ints& values, bool failing = false) {
    const Feed feed = GetParam().feed;
    if (feed == Feed::fused && !failing) return erased(entry().fuse(fused_list(values)));
    Items source = failing ? then_failing(list_of(values)) : list_of(values);
    if (feed == Feed::asynchronous) source = spaced(source, clock_);
    return entry().apply(watch_.over(source), clock_);
  }

  void settle() { clock_.advance_by(std::chrono::seconds(1)); }

  void expect_result(const Probe& probe, const Ints& values) {
    settle();
    Probe::Record record = probe.record();
    Ints expected = entry().model(values);
    if (!entry().ordered) {
      std::ranges::sort(expected);
      std::ranges::sort(record.items);
    }
    EXPECT_EQ(record.items, expected);
    EXPECT_EQ(record.breach, "");
    EXPECT_TRUE(record.completed());
  }

  /// Rule 3.13: after the end nothing is subscribed, scheduled or remembered.
  void expect_released(const std::shared_ptr<Probe>& probe) {
    settle();
    EXPECT_EQ(probe->record().breach, "");
    EXPECT_EQ(probe.use_count(), 1);
    EXPECT_EQ(watch_.open, 0);
    EXPECT_TRUE(clock_.idle());
    EXPECT_EQ(Counted::alive, alive_before_);
  }

  int result_size() const { return static_cast<int>(entry().model(input_).size()); }

  const Ints input_ = {2, 4, 1, 4, 7, 0, 3};
  const int alive_before_ = Counted::alive;
  Watch watch_;
  VirtualTime clock_;
};

TEST_P(Contract, NothingRunsBeforeSubscribe) {
  const Items unused = pipeline(input_);
  EXPECT_EQ(watch_.started, 0);
  EXPECT_TRUE(clock_.idle());
}

TEST_P(Contract, Rule_1_1_GivesNoMoreAndNoLessThanIsAskedFor) {
  const auto probe = Probe::on(pipeline(input_), 0);
  for (int asked = 0; asked <= result_size(); ++asked) {
    settle();
    EXPECT_EQ(std::ssize(probe->record().items), asked);
    probe->request(1);
  }
  expect_result(*probe, input_);
  expect_released(probe);
}

TEST_P(Contract, Rule_1_4_AnErrorAtAnyPointEndsItOnce) {
  for (std::ptrdiff_t length = 0; length <= std::ssize(input_); ++length) {
    const auto probe = Probe::on(pipeline({input_.begin(), input_.begin() + length}, true));
    expect_released(probe);
    const Probe::Record record = probe->record();
    EXPECT_TRUE(record.failed_with<Boom>() || (!entry().passes_errors && record.completed()));
  }
}

TEST_P(Contract, Rule_1_5_CompletesForAnyLength) {
  Ints many(600);
  for (int i = 0; i < 600; ++i) many[i] = i * 7 % 100;
  for (const Ints& values : {Ints{}, Ints{1}, many}) {
    const auto probe = Probe::on(pipeline(values));
    expect_result(*probe, values);
    expect_released(probe);
  }
}

TEST_P(Contract, Rule_1_10_EachSubscriberGetsItsOwnRun) {
  const Items shared = pipeline(input_);
  const auto slow = Probe::on(shared, 1);
  expect_result(*Probe::on(shared), input_);
  slow->request(unbounded);
  expect_result(*slow, input_);
}

TEST_P(Contract, Rule_2_13_AnExceptionFromOnNextCancelsAndComesBack) {
  for (int step = 1; step <= result_size(); ++step) {
    const auto probe = Probe::on(pipeline(input_), unbounded, [step](Probe&, int count) {
      if (count == step) throw Boom();
    });
    expect_released(probe);
    EXPECT_TRUE(probe->record().failed_with<Boom>());
    EXPECT_EQ(std::ssize(probe->record().items), step);
  }
}

TEST_P(Contract, Rule_3_3_RequestsInsideOnNextDoNotNest) {
  expect_result(*Probe::on(pipeline(input_), 1, one_more), input_);
}

TEST_P(Contract, Rule_3_5_CancelsInsideEachItem) {
  for (int step = 1; step <= result_size(); ++step) {
    const auto probe = Probe::on(pipeline(input_), unbounded, [step](Probe& self, int count) {
      if (count == step) self.cancel();
    });
    expect_released(probe);
    EXPECT_EQ(std::ssize(probe->record().items), step);
    EXPECT_FALSE(probe->record().ended());
  }
}

TEST_P(Contract, Rule_3_6_CancelsAtEachStepAndThenIgnoresCalls) {
  for (const Demand demand : {Demand{0}, Demand{2}, unbounded}) {
    for (int step = 0; step < 20; ++step) {
      const auto probe = Probe::on(pipeline(input_), demand);
      if (step > 0) clock_.advance_by(std::chrono::microseconds(step - 1));
      probe->cancel();
      const Probe::Record before = probe->record();
      probe->request(5);
      probe->request(0);
      probe->cancel();
      expect_released(probe);
      EXPECT_EQ(probe->record().items, before.items);
      EXPECT_EQ(probe->record().ended(), before.ended());
    }
  }
}

TEST_P(Contract, Rule_3_9_ARequestBelowOneIsAnError) {
  const auto negative = Probe::on(pipeline(input_), -1);
  expect_released(negative);
  EXPECT_TRUE(negative->record().failed_with<std::invalid_argument>());

  const auto zero = Probe::on(pipeline(input_), 1, [](Probe& self, int) { self.request(0); });
  expect_released(zero);
  EXPECT_EQ(zero->record().failed_with<std::invalid_argument>(), result_size() > 0);
}

TEST_P(Contract, Rule_3_17_DemandSaturates) {
  const auto probe = Probe::on(pipeline(input_), 2, [](Probe& self, int count) {
    if (count > 2) self.request(unbounded);
  });
  settle();
  probe->request(unbounded - 1);
  expect_result(*probe, input_);
}

INSTANTIATE_TEST_SUITE_P(Catalogue, Contract, testing::ValuesIn(all_trials()), trial_name);

}  // namespace
}  // namespace tandem::flux::test
