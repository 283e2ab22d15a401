// What every binder promises.

#include <atomic>
#include <set>

#include "support.hpp"

namespace tandem::messaging::testing {
namespace {

using Contract = BinderTest;
using ::testing::HasSubstr;

Group workers() { return {"orders", "workers"}; }

TEST_P(Contract, AMessageArrivesAsItWasSent) {
  Reader reader(declared(workers()), 10);
  for (const Message& message : {Message{}, Message{std::string("a\0b", 3), "key", {{"n", "日本"}}},
                                 Message{std::string(1'000'000, 'x')}}) {
    send("orders", message);
    EXPECT_TRUE(reader.accept() == message);
  }
}

TEST_P(Contract, EveryGroupGetsEveryMessageEvenIfItJoinsLate) {
  Reader first(declared({"orders", "first", true}), 10);
  binder_->declare({"orders", "late"});
  send("orders", {"1"});
  send("orders", {"2"});
  Reader late(binder_->receive({"orders", "late"}), 10);
  for (Reader* reader : {&first, &late}) {
    EXPECT_EQ(reader->accept().body, "1");
    EXPECT_EQ(reader->accept().body, "2");
  }
}

TEST_P(Contract, AGroupsMembersShareItsMessages) {
  Reader one(declared(workers()), 2);
  Reader other(declared(workers()), 2);
  for (const char* body : {"1", "2", "3", "4"}) send("orders", {body});
  const std::array held{one.take(), one.take(), other.take(), other.take()};
  std::set<std::string> bodies;
  for (const Delivery& delivery : held) bodies.insert(delivery.message.body);
  EXPECT_THAT(bodies, ::testing::ElementsAre("1", "2", "3", "4"));
}

TEST_P(Contract, DemandIsThePrefetch) {
  Reader idle(declared(workers()), 0);
  Reader slow(declared(workers()), 2);
  for (const char* body : {"1", "2", "3", "4"}) send("orders", {body});
  Delivery first = slow.take();
  const Delivery second = slow.take();
  Reader other(declared(workers()), 1);
  const Delivery third = other.take();
  EXPECT_EQ(third.message.body, "3");  // So neither of the others had taken it.
  slow.request(1);
  EXPECT_TRUE(slow.gets_nothing());
  first.acknowledge();
  EXPECT_EQ(slow.take().message.body, "4");
  EXPECT_TRUE(idle.gets_nothing());
}

TEST_P(Contract, OnlyWhatWasAcknowledgedIsGone) {
  {
    Reader reader(declared(workers()), 10);
    for (const char* body : {"1", "2", "3", "4", "5", "6"}) send("orders", {body});
    std::vector<Delivery> held;
    held.reserve(6);
    while (held.size() < 6) held.push_back(reader.take());
    EXPECT_FALSE(held[0].redelivered);
    for (const int index : {1, 0, 3, 5}) held[index].acknowledge();
  }
  Reader next(declared(workers()), 10);
  const std::array again{next.take(), next.take()};
  EXPECT_THAT((std::set{again[0].message.body, again[1].message.body}),
              ::testing::ElementsAre("3", "5"));
  EXPECT_TRUE(again[0].redelivered);
  EXPECT_TRUE(next.gets_nothing());
}

TEST_P(Contract, APartitionPassesToTheNextMemberInOrder) {
  const Group group{"keyed", "workers"};
  binder_->declare(group);
  for (const char* body : {"1", "2", "3"}) send("keyed", {body, "a"});  // Its CRC-32 is 3 × n.
  std::optional<Reader> active(std::in_place, binder_->receive(group, 0), 2);
  EXPECT_EQ(active->accept().body, "1");
  Reader standby(binder_->receive(group, 0), 10);
  send("keyed", {"4", "a"});
  EXPECT_TRUE(standby.gets_nothing());
  active.reset();
  for (const char* body : {"2", "3", "4"}) EXPECT_EQ(standby.accept().body, body);
}

TEST_P(Contract, EachKeyKeepsItsOrderThroughRetries) {
  Mailbox<Message> done;
  std::atomic<int> calls = 0;
  const auto flaky = consumer([&](Message message) {
    if (++calls % 5 == 0) throw std::runtime_error("again");
    done.put(std::move(message));
  });
  const Streams streams =
      bind({{"f", flaky}}, {{.name = "f", .input = "keyed", .attempts = 100, .backoff = 1ms}});
  for (int i = 0; i < 140; ++i) {
    binder_->send("keyed", {std::to_string(i / 7), std::to_string(i % 7)}) | flux::subscribe();
  }
  std::map<std::string, int> next;
  for (int i = 0; i < 140; ++i) {
    const Message message = done.take();
    EXPECT_EQ(message.body, std::to_string(next[message.key]++));
  }
}

TEST_P(Contract, AMessageIsAcknowledgedOnlyAfterItsFunction) {
  Mailbox<std::string> begun;
  Mailbox<bool> may_end;
  const auto slow = consumer([&](const Message& message) {
    begun.put(message.body);
    may_end.take();
  });
  const Streams streams =
      bind({{"f", slow}}, {{.name = "f", .input = "orders", .group = "workers", .prefetch = 1}});
  send("orders", {"1"});
  EXPECT_EQ(begun.take(), "1");
  send("orders", {"2"});
  Reader other(binder_->receive(workers()), 1);
  EXPECT_EQ(other.accept().body, "2");  // An early acknowledgement would have let `f` take it.
  may_end.put(true);
}

TEST_P(Contract, AfterItsAttemptsAMessageGoesToTheErrorDestination) {
  std::atomic<int> calls = 0;
  const auto picky = function([&](Message message) {
    ++calls;
    if (message.body == "bad") throw std::runtime_error("cannot parse");
    return message;
  });
  Reader results(declared({"out", "test"}), 10);
  const Streams streams =
      bind({{"f", picky}},
           {{.name = "f", .input = "in", .output = "out", .group = "g", .backoff = 1ms}});
  send("in", {"bad", "k"});
  send("in", {"good"});
  EXPECT_EQ(results.accept().body, "good");
  EXPECT_EQ(calls, 3 + 1);
  Reader errors(binder_->receive({"in.g.errors", "errors"}), 10);
  EXPECT_TRUE(errors.accept() == (Message{"bad", "k", {{"error", "cannot parse"}}}));
}

TEST_P(Contract, WhatABrokerWouldRefuseIsRefusedAtOnce) {
  EXPECT_THROW(send("orders", {.headers = {{"CC", "x"}}}), std::invalid_argument);
  EXPECT_THROW(send("orders", {.key = std::string(70'000, 'k')}), std::invalid_argument);
  EXPECT_THAT([&] { send("no spaces", {}); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("is no name")));
  EXPECT_THROW(binder_->receive(workers(), 1), std::invalid_argument);
}

TEST_P(Contract, AFullQueueRefusesSends) {
  const auto full = make({.capacity = 0});
  full->declare(workers());
  EXPECT_THROW(full->send("orders", {}) | flux::block(), flux::OverflowError);
}

TEST_P(Contract, ClosingFailsSubscriptionsAndLaterSends) {
  Reader reader(declared(workers()), 1);
  send("orders", {"1"});
  Delivery outliving = reader.take();
  binder_->close();
  EXPECT_TRUE(flux::holds<BrokerError>(reader.error()));
  EXPECT_THROW(send("orders", {}), BrokerError);
  owned_.reset();
  outliving.acknowledge();
}

INSTANTIATE_TEST_SUITE_P(Binders, Contract, ::testing::Values("in_process", "rabbitmq"),
                         [](const auto& each) { return each.param; });

using Rabbit = BinderTest;

TEST_P(Rabbit, ProgramsThatCountPartitionsDifferentlyAreRefused) {
  binder_->declare({"keyed", "workers"});
  const auto other = make({.partitions = {{"keyed", 5}}});
  EXPECT_THAT([&] { other->send("keyed", {}) | flux::block(); },
              ::testing::ThrowsMessage<BrokerError>(HasSubstr("partitions=3")));
}

TEST_P(Rabbit, ABindingComesBackAfterItsQueueWasDeleted) {
  Mailbox<std::string> done;
  const Streams streams = bind({{"f", consumer([&](const Message& m) { done.put(m.body); })}},
                               {{.name = "f", .input = "orders", .group = "workers"}});
  send("orders", {"before"});
  EXPECT_EQ(done.take(), "before");
  make({})->declare(workers());  // A temporary binder deletes what it has used.
  binder_->declare(workers());
  send("orders", {"after"});
  EXPECT_EQ(done.take(), "after");
}

INSTANTIATE_TEST_SUITE_P(Binders, Rabbit, ::testing::Values("rabbitmq"));

}  // namespace
}  // namespace tandem::messaging::testing
