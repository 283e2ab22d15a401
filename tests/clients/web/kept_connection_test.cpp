#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>

#include <atomic>
#include <future>
#include <thread>

#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/http/parser.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/wait/threads.hpp"
#include "tandem/web/blocking_client.hpp"
#include "tandem/web/reactive_client.hpp"

namespace tandem::web {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// What the server does on reading a request.
struct Step {
  std::string_view bytes;
  bool closes = false;
};
constexpr Step answer{"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"};
constexpr Step hang_up{"", true};
constexpr Step stay_silent{};

/// Serves one connection at a time, with one step for each request and then `answer`.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::vector<Step> steps) : steps_(std::move(steps)) {}

  std::string url() const {
    return "http://127.0.0.1:" + std::to_string(net::local_address(listener_.get()).port());
  }

  std::atomic<std::size_t> requests = 0;
  std::atomic<std::size_t> closed = 0;

 private:
  void serve(const std::stop_token& stop) {
    while (is_readable(listener_.get(), stop)) {
      converse(net::Descriptor(::accept(listener_.get(), nullptr, nullptr)).get(), stop);
      ++closed;
      closed.notify_all();
    }
  }

  void converse(int peer, const std::stop_token& stop) {
    http::Parser parser(http::Parser::Kind::request);
    std::string room(4096, 0);
    while (is_readable(peer, stop)) {
      const ssize_t size = ::recv(peer, room.data(), room.size(), 0);
      if (size <= 0) return;
      std::string_view input(room.data(), static_cast<std::size_t>(size));
      for (auto event = parser.next(input); event != http::Parser::Event::need_more;
           event = parser.next(input)) {
        ASSERT_NE(event, http::Parser::Event::error);
        if (event != http::Parser::Event::end) continue;
        const std::size_t index = requests++;
        const Step step = index < steps_.size() ? steps_[index] : answer;
        ::send(peer, step.bytes.data(), step.bytes.size(), MSG_NOSIGNAL);
        if (step.closes) return;
      }
    }
  }

  static bool is_readable(int socket, const std::stop_token& stop) {
    while (!stop.stop_requested() && !net::wait_for(socket, POLLIN, 5ms)) {
    }
    return !stop.stop_requested();
  }

  std::vector<Step> steps_;
  net::Descriptor listener_ = net::listen_on("127.0.0.1", 0);
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

enum class Client : std::uint8_t { blocking, reactive };

class KeptConnection : public ::testing::TestWithParam<Client> {
 protected:
  /// Leaves the client with one kept connection, on which `steps` follow.
  void start(std::vector<Step> steps) {
    steps.insert(steps.begin(), answer);
    server_.emplace(std::move(steps));
    blocking_.emplace(Options{.base_url = server_->url()});
    reactive_.emplace(Options{.base_url = server_->url()});
    ASSERT_EQ(send({}).body, "ok");
  }

  std::size_t sent_since() const { return server_->requests - 1; }

  Response send(const Request& request) {
    return GetParam() == Client::blocking ? blocking_->retrieve(context_, request)
                                          : on_loop(reactive_->retrieve(*loop_, request));
  }

  Response on_loop(flux::Mono<Response> call) {
    std::promise<Response> outcome;
    loop_->run_soon([&] {
      std::move(call) |
          flux::subscribe([&](Response response) { outcome.set_value(std::move(response)); },
                          [&](const flux::Error& error) {
                            outcome.set_exception(error);
                            loop_->stop();
                          },
                          [&] { loop_->stop(); });
    });
    loop_->run();
    return outcome.get_future().get();
  }

  std::optional<ScriptedServer> server_;
  wait::ThreadContext context_;
  std::unique_ptr<loop::Loop> loop_ = loop::make_loop();
  std::optional<BlockingClient> blocking_;
  std::optional<ReactiveClient> reactive_;
};

TEST_P(KeptConnection, AnIdempotentRequestGoesOutAgainWhenItEnds) {
  for (const char* method : {"GET", "PUT", "DELETE", "OPTIONS", "TRACE"}) {
    start({hang_up});
    EXPECT_EQ(send({.method = method, .body = "x"}).body, "ok") << method;
    EXPECT_EQ(sent_since(), 2U) << method;
  }
}

TEST_P(KeptConnection, ARequestGoesOutAgainOnlyOnce) {
  start({hang_up, hang_up});
  EXPECT_THROW(send({}), std::system_error);
  EXPECT_EQ(sent_since(), 2U);
}

TEST_P(KeptConnection, AnyOtherRequestFailsWithTheCause) {
  for (const char* method : {"POST", "PATCH", "LOCK"}) {
    start({hang_up});
    EXPECT_THAT([&] { send({.method = method}); },
                ThrowsMessage<std::system_error>(HasSubstr("since it is not idempotent")));
    EXPECT_EQ(sent_since(), 1U) << method;
  }
}

TEST_P(KeptConnection, NothingGoesOutAgainAfterPartOfAReply) {
  start({{"HTTP/1.1 2", true}});
  EXPECT_THROW(send({}), ProtocolError);
  EXPECT_EQ(sent_since(), 1U);
}

TEST_P(KeptConnection, NothingGoesOutAgainAfterATimeout) {
  start({stay_silent});
  EXPECT_THAT([&] { send({.read_timeout = 50ms}); },
              ThrowsMessage<std::system_error>(HasSubstr("timed out")));
  EXPECT_LE(sent_since(), 1U);
}

TEST_P(KeptConnection, OneThatTheServerHasClosedIsNotUsed) {
  start({{answer.bytes, true}});
  send({});
  server_->closed.wait(0);
  EXPECT_EQ(send({.method = "POST"}).body, "ok");
  EXPECT_EQ(sent_since(), 2U);
}

INSTANTIATE_TEST_SUITE_P(Both, KeptConnection,
                         ::testing::Values(Client::blocking, Client::reactive));

using StreamedBody = KeptConnection;

TEST_P(StreamedBody, IsNotSubscribedToAgain) {
  start({hang_up});
  const flux::Flux<http::Bytes> body = flux::just(http::Bytes::borrow("a"), http::Bytes());
  EXPECT_THAT([&] { on_loop(reactive_->retrieve(*loop_, {.method = "PUT"}, body)); },
              ThrowsMessage<std::system_error>(HasSubstr("since its body is a stream")));
  EXPECT_EQ(sent_since(), 1U);
}

TEST_P(StreamedBody, KeepsItsOwnError) {
  start({});
  const std::system_error own(std::make_error_code(std::errc::io_error), "the disk");
  const flux::Flux<http::Bytes> body = flux::Mono<http::Bytes>::error(own);
  EXPECT_THAT([&] { on_loop(reactive_->retrieve(*loop_, {.method = "PUT"}, body)); },
              ThrowsMessage<std::system_error>(HasSubstr("the disk")));
}

INSTANTIATE_TEST_SUITE_P(Reactive, StreamedBody, ::testing::Values(Client::reactive));

}  // namespace
}  // namespace tandem::web
