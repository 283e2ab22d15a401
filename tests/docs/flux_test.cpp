// The C++ of docs/flux.md and docs/extending.md, with what it needs around it. test_examples.py
// checks that the pages show it as it is here.

#include <gtest/gtest.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <string>
#include <vector>

#include "tandem/flux/all.hpp"
#include "tandem/flux/asio/operation.hpp"
#include "tandem/flux/testing/step_verifier.hpp"

namespace tandem::flux::manual {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

std::string written;
void write(std::string line) { written += line.append(";"); }
void log(const std::string& message) { write("error: " + message); }

struct OneAtATime {
  flux::Subscription subscription;

  void on_subscribe(flux::Subscription given) {
    subscription = std::move(given);
    subscription.request(1);
  }
  void on_next(std::string line) {
    write(std::move(line));
    subscription.request(1);
  }
  void on_error(const flux::Error& error) { log(flux::message_of(error)); }
  void on_complete() {}
};

TEST(Manual, ASubscriberAsksForOneItemAtATime) {
  written.clear();
  from<std::string>({"a", "b"}) | concat_with(error<std::string>(std::runtime_error("c"))) |
      subscribe_with(OneAtATime{});
  EXPECT_EQ(written, "a;b;error: c;");
}

using Reply = std::string;

struct Client {
  void send(auto done) { done("pong"); }
  void abort() { aborted = true; }
  bool aborted = false;
};

flux::Mono<Reply> call(Client& client) {
  return flux::create_mono<Reply>([&client](flux::MonoSink<Reply> sink) {
    sink.on_cancel([&client] { client.abort(); });
    client.send([sink = std::move(sink)](Reply reply) mutable { sink.success(std::move(reply)); });
  });
}

TEST(Manual, ACallThatAnswersOnceIsAMono) {
  Client client;
  EXPECT_EQ(call(client) | block(), "pong");
  EXPECT_FALSE(client.aborted);
}

struct TraceId {
  int value;
};

flux::Mono<int> traced(int id) {
  return flux::defer_contextual([](const flux::Context& context) {
           return flux::just(context.get<TraceId>()->value);
         }) |
         flux::context_write(
             [id](const flux::Context& context) { return context.with(TraceId{id}); });
}

TEST(Manual, ASourceReadsWhatIsWrittenAfterIt) { EXPECT_EQ(traced(7) | block(), 7); }

using Row = int;

struct Reader {
  void fetch(Demand count, const FluxSink<Row>& sink) {
    while (count-- > 0) sink.next(++fetched);
  }
  void close() { closed = true; }
  int fetched = 0;
  bool closed = false;
};

flux::Flux<Row> rows(Reader& reader) {
  return flux::create<Row>([&reader](const flux::FluxSink<Row>& sink) {
    sink.on_cancel([&reader] { reader.close(); });
    // fetch calls the sink's next, complete and error.
    sink.on_request([&reader, sink](flux::Demand n) { reader.fetch(n, sink); });
  });
}

TEST(Manual, AProducerFollowsTheDemand) {
  Reader reader;
  StepVerifier(rows(reader) | take(2)).expect_next(1, 2).verify_complete();
  EXPECT_EQ(reader.fetched, 2);
  EXPECT_TRUE(reader.closed);
}

flux::Mono<int> slowly_doubled(flux::Mono<int> input, flux::Scheduler& clock) {
  const std::optional<int> value = co_await input;
  if (!value) co_return std::nullopt;
  co_await flux::delay(1s, clock);
  co_return 2 * *value;
}

TEST(Manual, ACoroutineAwaitsAndReturnsMonos) {
  VirtualTime clock;
  StepVerifier(slowly_doubled(just(21), clock), clock)
      .expect_no_event(1s)
      .expect_next(42)
      .verify_complete();
}

flux::Mono<std::size_t> read_some(asio::ip::tcp::socket& socket, asio::mutable_buffer buffer) {
  return flux::from_asio<std::size_t>(socket.get_executor(), [&socket, buffer](auto done) {
    socket.async_read_some(buffer, std::move(done));
  });
}

TEST(Manual, AnAsioOperationIsAMono) {
  asio::io_context context;
  asio::ip::tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  asio::ip::tcp::socket socket(context);
  socket.connect(acceptor.local_endpoint());
  acceptor.accept().send(asio::buffer("abc", 3));

  std::string text(8, '\0');
  read_some(socket, asio::buffer(text)) | subscribe([&](std::size_t size) { text.resize(size); });
  context.run();
  EXPECT_EQ(text, "abc");
}

TEST(Manual, AStepVerifierPlaysItsScript) {
  flux::VirtualTime clock;
  flux::StepVerifier(flux::just(1, 2) | flux::delay_elements(1h, clock), clock, /*first_request=*/1)
      .expect_no_event(1h)
      .expect_next(1)
      .then_request(1)
      .then_await(1h)
      .expect_next(2)
      .verify_complete();
}

template <class T, class F>
struct SkipWhileStage : detail::Stage<T> {
  static constexpr bool drops = true;  // An item that gives nothing is asked for again.
  F test;
  bool skipping = true;

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    skipping = skipping && test(std::as_const(item));
    if (!skipping) emit(std::move(item));
    return true;  // False would end the sequence.
  }
};

template <class F>
auto skip_while(F test) {
  return detail::function_stage_operator<SkipWhileStage>(std::move(test));
}

TEST(Manual, ANewOperatorWorksFusedAndUnderDemand) {
  const auto from_three = skip_while([](int x) { return x < 3; });
  EXPECT_EQ(just(1, 3, 1) | from_three | collect_list() | block(), (std::vector{3, 1}));
  VirtualTime clock;
  StepVerifier(Flux<int>(just(1, 2, 3, 1)) | from_three, clock, /*first_request=*/1)
      .expect_next(3)
      .then_request(1)
      .expect_next(1)
      .verify_complete();
}

}  // namespace
}  // namespace tandem::flux::manual
