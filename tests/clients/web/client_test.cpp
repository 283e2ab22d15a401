#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "tandem/blocking/routes.hpp"
#include "tandem/blocking/servers.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/first.hpp"
#include "tandem/flux/operators/take.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/wait/threads.hpp"
#include "tandem/web/blocking_client.hpp"
#include "tandem/web/reactive_client.hpp"

namespace tandem::web {
namespace {

using namespace std::chrono_literals;

template <class Condition>
bool eventually(Condition condition) {
  for (int tries = 0; tries < 20'000 && !condition(); ++tries) std::this_thread::sleep_for(1ms);
  return condition();
}

/// Both clients, against a `threads` server on loopback.
class WebClients : public ::testing::Test {
 protected:
  WebClients() {
    blocking::Router router = blocking::make_router(app_);
    router.add_reply(app::get("/base/header/{name}"), [](const app::Request& request) {
      return app::text_reply(request.header(request.variable("name")).value_or("none"));
    });
    router.add(app::get("/cut"), [](blocking::Exchange& exchange) {
      exchange.start({}, 10);
      exchange.write(http::Bytes::borrow("half"));
    });
    server_ = blocking::serve_on_threads(app_, listener_, std::move(router));
    open({});
  }

  ~WebClients() override {
    loop_->stop();
    thread_.join();
    reactive_.reset();
    blocking_.reset();
    listener_.stop();
    EXPECT_TRUE(eventually([this] { return app_.connections == 0; }));
  }

  void open(Options options) {
    const std::uint16_t port = net::local_address(listener_.descriptor()).port();
    if (!options.base_url.starts_with("http")) {
      options.base_url.insert(0, "http://localhost:" + std::to_string(port));
    }
    blocking_.emplace(options);
    reactive_.emplace(options);
  }

  /// The items, or the error thrown.
  template <class T>
  std::vector<T> on_loop(flux::Flux<T> pipeline) {
    std::vector<T> items;
    flux::Error failure;
    std::promise<void> ended;
    // One more turn after the end, so that the pipeline is gone when the test goes on.
    const auto end = [&](const flux::Error& error = nullptr) {
      failure = error;
      loop_->run_soon([&] { ended.set_value(); });
    };
    loop_->run_soon([&] {
      std::move(pipeline) |
          flux::subscribe([&](T item) { items.push_back(std::move(item)); }, end, end);
    });
    ended.get_future().get();
    if (failure) std::rethrow_exception(failure);
    return items;
  }

  std::vector<std::function<Response(Request)>> both() {
    return {[this](const Request& request) { return blocking_->retrieve(context_, request); },
            [this](const Request& request) {
              return on_loop<Response>(reactive_->retrieve(*loop_, request)).at(0);
            }};
  }

  app::Application app_{{.port = 0}};
  app::Listener listener_{app_.spec()};
  std::unique_ptr<app::Server> server_;
  wait::ThreadContext context_;
  std::unique_ptr<loop::Loop> loop_ = loop::make_loop();
  std::optional<BlockingClient> blocking_;
  std::optional<ReactiveClient> reactive_;
  std::thread thread_{[this] { loop_->run(); }};
};

TEST_F(WebClients, SendTheBasePathAndDefaultHeadersUnlessTheRequestHasItsOwn) {
  open({.base_url = "/base/", .headers = {{"A", "default"}, {"B", "default"}}});
  for (const auto& retrieve : both()) {
    EXPECT_EQ(retrieve({.path = "header/A", .headers = {{"b", "own"}}}).body, "default");
    EXPECT_EQ(retrieve({.path = "/header/B", .headers = {{"b", "own"}}}).body, "own");
  }
}

TEST_F(WebClients, KeepOneConnectionAndReplaceItOnceTheServerHasClosedIt) {
  const std::string large(3 << 20, 'x');
  for (const auto& retrieve : both()) {
    EXPECT_EQ(retrieve({.method = "POST", .path = "/echo", .body = large}).body, large);
    EXPECT_EQ(retrieve({"HEAD", "/bytes/7"}).header("content-length"), "7");
    EXPECT_EQ(retrieve({.path = "/stream?items=1&size=1"}).body, "data: a\n\n");
    EXPECT_EQ(app_.connections, 1U);
    const auto all_closed = [this] {
      server_->close_idle();
      return app_.connections == 0;
    };
    ASSERT_TRUE(eventually(all_closed));
    EXPECT_EQ(retrieve({.path = "/plaintext"}).body, "Hello, World!");
    ASSERT_TRUE(eventually(all_closed));
  }
}

TEST_F(WebClients, MapEachKindOfFailureToItsError) {
  using ::testing::Property;
  using ::testing::Throws;
  const auto throws_code = [](std::errc code) {
    return Throws<std::system_error>(Property(&std::system_error::code, code));
  };
  open({.max_body = 1000});
  for (const auto& retrieve : both()) {
    EXPECT_THAT([&] { retrieve({.path = "/nowhere"}); },
                ::testing::ThrowsMessage<StatusError>(::testing::HasSubstr("404")));
    EXPECT_THROW(retrieve({.path = "/cut"}), ProtocolError);
    EXPECT_THROW(retrieve({.path = "/bytes/1001"}), ProtocolError);
    const Request slow{.path = "/delay/400", .read_timeout = 10ms};
    EXPECT_THAT([&] { retrieve(slow); }, throws_code(std::errc::timed_out));
  }
  open({.base_url = "http://127.0.0.1:" + std::to_string(net::free_port())});
  for (const auto& retrieve : both()) {
    EXPECT_THAT([&] { retrieve({}); }, throws_code(std::errc::connection_refused));
  }
}

TEST_F(WebClients, TheBlockingOneStreamsAndGivesAnyStatusAsAnExchange) {
  std::size_t received = 0;
  blocking_->stream(context_, {.path = "/bytes/1000000"},
                    [&](std::string_view part) { received += part.size(); });
  EXPECT_EQ(received, 1'000'000U);
  EXPECT_EQ(blocking_->exchange(context_, {.path = "/nowhere"}).status, 404U);
}

TEST_F(WebClients, TheReactiveOneSendsAFluxAndGivesTheExchange) {
  using http::Bytes;
  const flux::Flux<Bytes> body = flux::just(Bytes::borrow("a"), Bytes(), Bytes::borrow("bc"));
  std::string echoed;
  for (const Bytes& part :
       on_loop<Bytes>(reactive_->exchange(*loop_, {"POST", "/echo"}, body) |
                      flux::concat_map([](const Exchange& exchange) { return exchange.body; }))) {
    echoed += part.view();
  }
  EXPECT_EQ(echoed, "abc");
  EXPECT_EQ(on_loop<Exchange>(reactive_->exchange(*loop_, {.path = "/x"})).at(0).head.status, 404U);
  EXPECT_THROW(on_loop<Bytes>(reactive_->stream(*loop_, {.path = "/x"})), StatusError);
}

TEST_F(WebClients, TheReactiveOneWaitsForAFullSocketAndPassesOnItsBodysError) {
  using http::Bytes;
  const std::string part(6 << 20, 'x');
  const flux::Flux<Bytes> large = flux::just(Bytes::borrow(part), Bytes::borrow(part));
  EXPECT_EQ(
      on_loop<Response>(reactive_->retrieve(*loop_, {"POST", "/echo"}, large)).at(0).body.size(),
      2 * part.size());
  const flux::Flux<Bytes> broken = flux::Mono<Bytes>::error(std::domain_error("no body"));
  EXPECT_THROW(on_loop<Response>(reactive_->retrieve(*loop_, {"POST", "/echo"}, broken)),
               std::domain_error);
  EXPECT_TRUE(eventually([this] { return app_.connections == 0; }));
}

TEST_F(WebClients, ACallThatIsCancelledInTheQueuePassesItsPermitOn) {
  open({.max_connections = 1});
  const auto get = [this](const char* path) { return reactive_->retrieve(*loop_, {.path = path}); };
  EXPECT_EQ(on_loop<Response>(flux::first(get("/delay/1"), get("/delay/2"))).at(0).body, "1");
  EXPECT_EQ(on_loop<Response>(get("/delay/3")).at(0).body, "3");
  EXPECT_EQ(app_.counters().requests.total(), 2U);
}

TEST_F(WebClients, CancellingAnEndlessBodyClosesItsConnection) {
  EXPECT_EQ(
      on_loop<http::Bytes>(reactive_->stream(*loop_, {.path = "/stream?items=0"}) | flux::take(3))
          .size(),
      3U);
  EXPECT_TRUE(eventually([this] { return app_.connections == 0; }));
}

}  // namespace
}  // namespace tandem::web
