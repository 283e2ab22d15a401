#include "http2_loops.hpp"

#include <thread>

#include "tandem/http2/connection_manager.hpp"
#include "tandem/loop/secure.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::blocking {

struct Http2Loops::LoopThread {
  LoopThread(app::WorkerPool& workers, const Router& router)
      : manager(workers.app, *loop,
                [this, &workers, &router](loop::StreamPtr channel, app::SharedBudget budget) {
                  Http2Stream::open(workers, router, *loop, std::move(channel), std::move(budget));
                }) {}
  ~LoopThread() { loop->stop(); }

  void adopt(DetachedSocket& connection) {
    try {
      net::set_blocking(connection.socket.get(), false);
      loop::StreamPtr stream = loop->adopt(std::move(connection.socket));
      if (connection.engine) {
        stream = loop::secure(*loop, std::move(stream), std::move(connection.engine));
      }
      manager.adopt(std::move(stream), connection.input);
    } catch (const std::exception&) {
      connection.socket.reset();
    }
    connection.counted.reset();
  }

  std::unique_ptr<loop::Loop> loop = loop::make_loop();
  http2::ConnectionManager manager;
  std::jthread thread{[this] { loop->run(); }};
};

Http2Loops::Http2Loops(app::WorkerPool& workers, const Router& router)
    : workers_(workers), router_(router) {}

Http2Loops::~Http2Loops() = default;

void Http2Loops::adopt(DetachedSocket connection) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (next_ == threads_.size())
      threads_.push_back(std::make_unique<LoopThread>(workers_, router_));
    LoopThread& thread = *threads_[next_];
    next_ = (next_ + 1) % *workers_.app.spec().loops;
    thread.loop->run_soon([&thread, shared = std::make_shared<DetachedSocket>(
                                        std::move(connection))] { thread.adopt(*shared); });
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      workers_.app.counters().threads_refused.add();
    }
  } catch (const std::exception&) {
    return;
  }
}

void Http2Loops::drain() {
  const std::lock_guard lock(mutex_);
  for (const auto& thread : threads_) thread->manager.drain();
}

}  // namespace tandem::blocking
