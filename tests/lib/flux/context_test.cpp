#include <set>

#include "common.hpp"

namespace tandem::flux::test {
namespace {

struct User {
  int id;
};

Mono<Counted> user_id() {
  return defer_contextual([](const Context& context) {
    const User* user = context.get<User>();
    return just(Counted(user != nullptr ? user->id : -1));
  });
}

Items as_user(int id, Items source) {
  return std::move(source) |
         context_write([id](const Context& context) { return context.with(User{id}); });
}

Ints seen(Items source) { return Probe::on(std::move(source))->record().items; }

TEST(Context, HoldsTheNewestValueOfEachType) {
  const Context first = Context().with(User{1}).with(std::string("a"));
  const Context second = first.with(User{2});
  EXPECT_EQ(first.get<User>()->id, 1);
  EXPECT_EQ(second.get<User>()->id, 2);
  EXPECT_EQ(*second.get<std::string>(), "a");
  EXPECT_EQ(second.get<int>(), nullptr);
}

TEST(Context, AWriteIsSeenOnlyUpstreamOfIt) {
  const Items id = user_id();
  EXPECT_EQ(seen(concat(as_user(1, concat(as_user(2, id), id)), id)), (Ints{2, 1, -1}));
}

TEST(Context, ReachesTheSourcesOfEveryOperator) {
  for (const Entry& entry : catalogue()) {
    VirtualTime clock;
    Ints ids;
    const Items source = user_id() | do_on_next([&](int id) { ids.push_back(id); });
    const auto probe = Probe::on(as_user(7, entry.apply(source, clock)));
    clock.advance_by(1s);
    // `take(0)` does not subscribe, and a processor's source has a subscriber of its own.
    if (entry.name == "take_none" || entry.name == "processor") continue;
    EXPECT_EQ(std::set(ids.begin(), ids.end()), std::set{7}) << entry.name;
  }
}

Mono<Counted> awaited_user_id() { co_return *co_await user_id(); }

TEST(Context, ReachesWhatACoroutineAwaits) {
  EXPECT_EQ(seen(as_user(3, awaited_user_id())), Ints{3});
}

TEST(Context, StartsWithTheSubscribers) {
  struct SignedIn : Probe {
    const Context& context() const { return own; }
    Context own = Context().with(User{4});
  } subscriber;
  user_id() | subscribe_with(&subscriber);
  subscriber.request(1);
  EXPECT_EQ(subscriber.record().items, Ints{4});
}

TEST(Context, AWriteThatThrowsIsTheError) {
  Watch watch;
  const Items source =
      watch.over(naturals(1)) | context_write([](const Context&) -> Context { throw Boom(); });
  EXPECT_TRUE(Probe::on(source)->record().failed_with<Boom>());
  EXPECT_EQ(watch.started, 0);
}

}  // namespace
}  // namespace tandem::flux::test
