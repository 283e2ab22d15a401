#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <deque>
#include <functional>

#include "tandem/loop/loop.hpp"
#include "tandem/net/limits.hpp"

namespace tandem::loop {
namespace {

/// A stream that always reads, and the other end of its socket.
class Reader final : Stream::Listener {
 public:
  Reader(Loop& loop, std::function<void(Reader&)> on_byte) : on_byte_(std::move(on_byte)) {
    std::array<int, 2> ends{};
    net::checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), "socketpair");
    peer_.reset(ends[0]);
    stream_ = loop.adopt(net::Descriptor(ends[1]));
    stream_->listen(*this);
    stream_->read();
  }

  void feed() { ASSERT_EQ(::send(peer_.get(), "x", 1, 0), 1); }

 private:
  void on_read(std::string_view, std::error_code) override {
    on_byte_(*this);
    stream_->read();
  }
  void on_writable(std::error_code) override {}

  std::function<void(Reader&)> on_byte_;
  net::Descriptor peer_;
  StreamPtr stream_;
};

TEST(LoopFairness, StreamsThatWakeAreNotStarvedByThoseThatAreAlwaysReady) {
  constexpr std::size_t crowd = 2048;
  if (net::raise_open_file_limit() < 5 * crowd) GTEST_SKIP() << "needs more open files";
  const std::unique_ptr<Loop> loop = make_loop();
  std::size_t busy_reads = 0;
  std::size_t woken = 0;
  std::size_t busy_reads_meanwhile = 0;
  std::deque<Reader> sleepers;
  std::deque<Reader> busy;
  constexpr std::size_t wake_at = 20 * crowd;
  for (std::size_t index = 0; index < crowd; ++index) {
    sleepers.emplace_back(*loop, [&](Reader&) {
      if (++woken < crowd) return;
      busy_reads_meanwhile = busy_reads - wake_at;
      loop->stop();
    });
    busy.emplace_back(*loop,
                      [&](Reader& self) {
                        self.feed();
                        if (++busy_reads != wake_at) return;
                        for (Reader& sleeper : sleepers) sleeper.feed();
                      })
        .feed();
  }
  loop->run();
  EXPECT_LT(busy_reads_meanwhile, 5 * crowd);
}

}  // namespace
}  // namespace tandem::loop
