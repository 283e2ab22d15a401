#include "tandem/load/run.hpp"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <thread>

#include "tandem/net/socket.hpp"

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

/// Answers requests whose paths each hold one `!`, on a thread for each connection.
class LoadRun : public testing::Test {
 protected:
  LoadRun() { spec.url = "http://" + net::local_address(listener_.get()).to_string() + "/!"; }

  spec::LoadSpec spec;
  std::atomic<std::uint64_t> answered = 0;

 private:
  void accept_all(const std::stop_token& stop) {
    std::vector<std::jthread> threads;
    while (!stop.stop_requested()) {
      if (!net::wait_for(listener_.get(), POLLIN, 10ms)) continue;
      threads.emplace_back(&LoadRun::answer, this,
                           net::Descriptor(accept(listener_.get(), nullptr, nullptr)));
    }
  }

  void answer(const net::Descriptor& peer) {
    constexpr std::string_view reply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = recv(peer.get(), buffer.data(), buffer.size(), 0)) > 0;) {
      for (auto left = std::count(buffer.begin(), buffer.begin() + size, '!'); left > 0; --left) {
        ++answered;
        send(peer.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    }
  }

  net::Descriptor listener_ = net::listen_on("127.0.0.1", 0);
  std::jthread acceptor_{[this](const std::stop_token& stop) { accept_all(stop); }};
};

TEST_F(LoadRun, ThreadsShareACountOfRequestsAndASequence) {
  spec.url += "{seq}";
  spec.threads = 4;
  spec.requests = 2000;
  spec.pipeline = 3;
  EXPECT_EQ(run(spec).requests.ok, 2000U);
  EXPECT_EQ(answered, 2000U);
}

TEST_F(LoadRun, ThreadsThatServeEachOthersLanesSendEachRequestOnce) {
  spec.threads = spec.connections = 3;
  spec.rate = 200'000;
  spec.duration = 20ms;
  spec.interval = 1ms;
  spec.timeout = 1min;
  const Result result = run(spec);
  EXPECT_EQ(result.requests.ok, 4000U);
  EXPECT_EQ(answered, 4000U);
  EXPECT_GT(result.generator.waited_for_connection, 0U);
  EXPECT_EQ(result.series.size(), 20U);
}

TEST_F(LoadRun, TheWindowsCallbacksComeOnTheCallersThreadAlsoAfterAStop) {
  spec.threads = 2;
  spec.warmup = 30ms;
  spec.duration = 1h;
  spec.idle_connections = spec.slow_clients = 2;
  spec.read_rate = 1000;
  std::atomic<bool> stop = false;
  std::vector<std::thread::id> calls;
  const auto note = [&calls] { calls.push_back(std::this_thread::get_id()); };
  const Result result = run(spec, {.stop = &stop,
                                   .on_window_start = note,
                                   .on_window_end = note,
                                   .on_progress = [&stop](const Progress& so_far) {
                                     stop = so_far.ok > 100 && so_far.elapsed > 0s;
                                   }});
  EXPECT_EQ(calls, std::vector(2, std::this_thread::get_id()));
  EXPECT_TRUE(result.interrupted);
  EXPECT_EQ(result.requests.scheduled, result.requests.ok);
}

}  // namespace
}  // namespace tandem::load
