// Random pipelines under random demand, against the list model.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "random_pipeline.hpp"
#include "tandem/flux/schedulers/virtual_time.hpp"

namespace tandem::flux::test {
namespace {

std::vector<std::size_t> pick_entries(bool only_fusing) {
  std::vector<std::size_t> choices;
  for (std::size_t i = 0; i < catalogue().size(); ++i) {
    if (!only_fusing || catalogue()[i].fuse) choices.push_back(i);
  }
  return *rc::gen::resize(
      6, rc::gen::container<std::vector<std::size_t>>(rc::gen::elementOf(choices)));
}

Ints pick_numbers(int most, int below) {
  return *rc::gen::resize(
      most, rc::gen::container<Ints>(rc::gen::resize(100, rc::gen::inRange(0, below))));
}

/// Each of `demands` is asked for in turn, alternately inside `on_next` and from outside.
void follows_the_model(bool only_fusing) {
  VirtualTime clock;
  const RandomPipeline pipeline(pick_numbers(40, 10), pick_entries(only_fusing), clock);
  const Ints demands = pick_numbers(20, 5);
  RC_LOG() << pipeline.names;

  std::size_t turn = 0;
  Demand asked = 0;
  const auto ask = [&](Probe& probe) {
    const Demand n = turn < demands.size() ? demands[turn++] + 1 : unbounded;
    asked = detail::plus(asked, n);
    probe.request(n);
  };
  const auto probe = Probe::on(pipeline.flux, 0, [&](Probe& self, int) {
    if (turn % 2 == 1) ask(self);
  });
  bool as_asked = true;
  while (asked != unbounded) {
    ask(*probe);
    clock.advance_by(std::chrono::seconds(1));
    as_asked = as_asked && std::ssize(probe->record().items) ==
                               std::min<Demand>(asked, std::ssize(pipeline.expected));
  }
  probe->cancel();
  RC_ASSERT(probe->record().items == pipeline.expected);
  RC_ASSERT(as_asked);
  RC_ASSERT(probe->record().completed());
  RC_ASSERT(pipeline.watch.open == 0);
  RC_ASSERT(clock.idle());
}

TEST(Model, RandomPipelines) {
  EXPECT_TRUE(rc::check([] {
    for (int i = 0; i < 10; ++i) follows_the_model(false);
  }));
}

TEST(Model, RandomFusedPipelines) {
  EXPECT_TRUE(rc::check([] {
    for (int i = 0; i < 10; ++i) follows_the_model(true);
  }));
}

}  // namespace
}  // namespace tandem::flux::test
