#include <set>

#include "support.hpp"
#include "tandem/flux/operators/buffer.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/sources/range.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::messaging::testing {
namespace {

using Bound = BinderTest;

TEST_P(Bound, ASupplierIsPolledAtAFixedDelay) {
  Mailbox<flux::TimePoint> polled;
  const auto counter = supplier([&, next = 0]() mutable -> std::optional<Message> {
    polled.put(std::chrono::steady_clock::now());
    if (++next == 2) return std::nullopt;
    return Message{std::to_string(next)};
  });
  Reader reader(declared({"out", "test"}), 100);
  const Streams streams = bind({{"s", counter}}, {{.name = "s", .output = "out", .every = 20ms}});
  EXPECT_EQ(reader.accept().body, "1");
  EXPECT_EQ(reader.accept().body, "3");
  const flux::TimePoint first = polled.take();
  EXPECT_GE(polled.take() - first, 20ms);
}

TEST_P(Bound, ReactiveFormsChainFromSupplierToConsumer) {
  Mailbox<std::string> done;
  const Functions functions = {
      {"s", flux_supplier(flux::range(0, 50) |
                          flux::map([](int n) { return Message{std::to_string(n)}; }))},
      {"f",
       reactive_function([](const Message& m) { return flux::just(m, Message{m.body + "!"}); })},
      {"c", reactive_consumer([&](const Message& m) {
         done.put(m.body);
         return Mono<>::just({});
       })}};
  const Streams streams = bind(functions, {{.name = "s", .output = "a"},
                                           {.name = "f", .input = "a", .output = "b"},
                                           {.name = "c", .input = "b"}});
  std::set<std::string> seen;
  for (int i = 0; i < 100; ++i) seen.insert(done.take());
  EXPECT_EQ(seen.size(), 100);
  EXPECT_TRUE(seen.contains("49!"));
}

TEST_P(Bound, BindingsWithoutAGroupEachGetEveryMessage) {
  Mailbox<std::string> done;
  const auto tell = consumer([&](const Message& m) { done.put(m.body); });
  const Streams streams = bind({{"a", tell}, {"b", tell}},
                               {{.name = "a", .input = "news"}, {.name = "b", .input = "news"}});
  send("news", {"x"});
  EXPECT_EQ(done.take(), "x");
  EXPECT_EQ(done.take(), "x");
}

TEST_P(Bound, ImperativeCallsOverlapUpToTheConcurrency) {
  Mailbox<bool> begun;
  Mailbox<bool> may_end;
  const auto slow = consumer([&](const Message&) {
    begun.put(true);
    may_end.take();
  });
  const Streams streams = bind({{"f", slow}}, {{.name = "f", .input = "in", .concurrency = 3}});
  for (int i = 0; i < 4; ++i) send("in", {});
  for (int i = 0; i < 3; ++i) begun.take();
  EXPECT_TRUE(begun.stays_empty());
  for (int i = 0; i < 4; ++i) may_end.put(true);
  begun.take();
}

TEST_P(Bound, AFluxFunctionLooksAcrossMessages) {
  const auto pairs = flux_function([](Flux<Envelope> all) -> Flux<Envelope> {
    return std::move(all) | flux::buffer(2) | flux::map([](std::vector<Envelope> pair) {
             pair[0].message.body += pair[1].message.body;
             pair[1].skip();
             return std::move(pair[0]);
           });
  });
  Reader reader(declared({"out", "test"}), 10);
  const Streams streams = bind({{"f", pairs}}, {{.name = "f", .input = "in", .output = "out"}});
  for (const char* body : {"a", "b", "c", "d"}) send("in", {body});
  EXPECT_EQ(reader.accept().body, "ab");
  EXPECT_EQ(reader.accept().body, "cd");
}

TEST_P(Bound, AFluxFunctionThatFailsLosesNothingAndIsRebuilt) {
  const auto fragile = flux_function([](Flux<Envelope> all) -> Flux<Envelope> {
    return std::move(all) | flux::map([](Envelope one) {
             if (one.message.body == "bad") throw std::runtime_error("a test's own failure");
             return one;
           });
  });
  Reader reader(declared({"out", "test"}), 10);
  const spec::Binding binding{.name = "f", .input = "in", .output = "out", .backoff = 1ms};
  const Streams streams = bind({{"f", fragile}}, {binding});
  Reader errors(binder_->receive(error_group(binding)), 10);
  send("in", {"bad"});
  EXPECT_EQ(errors.accept().body, "bad");
  send("in", {"good"});
  EXPECT_EQ(reader.accept().body, "good");
}

TEST_P(Bound, ABindingThatDoesNotFitIsRefused) {
  const Functions functions = {{"c", consumer([](const Message&) {})}};
  for (const spec::Binding& binding : {spec::Binding{.name = "unknown", .input = "in"},
                                       {.name = "c", .output = "out"},
                                       {.name = "c", .input = "keyed", .concurrency = 2}}) {
    owned_ = make({.partitions = {{"keyed", 3}}});
    EXPECT_THROW(bind(functions, {binding}), spec::UsageError);
  }
}

INSTANTIATE_TEST_SUITE_P(Binders, Bound, ::testing::Values("in_process", "rabbitmq"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace tandem::messaging::testing
