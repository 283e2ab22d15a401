#include "tandem/reactive/loops.hpp"

#include "tandem/loop/secure.hpp"

namespace tandem::reactive {

class Loops::Ticker final : public flux::Task {
 public:
  Ticker(Loops& loops, std::size_t index) : loops_(loops), index_(index) {}

  void schedule(app::TimePoint now) {
    constexpr std::chrono::milliseconds period{50};
    due_ = now + period;
    loops_[index_].post_at(*this, due_);
  }

 private:
  void run() noexcept override {
    const app::TimePoint now = app::Clock::now();
    loops_.app_.counters().loop_lag_samples.add();
    loops_.app_.counters().loop_lag_ns.add(now - due_);
    if (now >= next_sweep_ && loops_.hooks_.sweep) {
      loops_.hooks_.sweep(index_);
      next_sweep_ = now + loops_.app_.sweep_period();
    }
    schedule(now);
  }
  void reject(flux::Error) noexcept override {}

  Loops& loops_;
  std::size_t index_;
  app::TimePoint due_;
  app::TimePoint next_sweep_;
};

Loops::Loops(app::Application& app) : app_(app) {
  const std::size_t count = app.spec().loops.value_or(1);
  for (std::size_t index = 0; index < count; ++index) {
    loops_.push_back(loop::make_loop(count));
    tickers_.push_back(std::make_unique<Ticker>(*this, index));
    http2_.emplace_back(app, *loops_[index],
                        [this, index](loop::StreamPtr stream, app::SharedBudget budget) {
                          hooks_.serve(index, {std::move(stream), -1, std::move(budget)});
                        });
  }
}

Loops::~Loops() { stop(); }

void Loops::start(app::Listener& listener, Hooks hooks) {
  hooks_ = std::move(hooks);
  loops_.front()->watch(listener.descriptor(), [this, &listener] {
    return listener.accept_ready(app::Listener::Sockets::non_blocking,
                                 [this](net::Descriptor socket) { distribute(std::move(socket)); });
  });
  try {
    for (std::size_t index = 0; index < size(); ++index) {
      tickers_[index]->schedule(app::Clock::now());
      threads_.emplace_back([&loop = *loops_[index]] { loop.run(); });
    }
  } catch (...) {
    stop();  // Now, while what the hooks use is still there.
    throw;
  }
}

void Loops::stop() {
  for (const auto& loop : loops_) loop->stop();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void Loops::drain_http2() {
  for (http2::ConnectionManager& manager : http2_) manager.drain();
}

void Loops::adopt(std::size_t index, net::Descriptor socket) {
  const int descriptor = socket.get();
  loop::StreamPtr stream = loops_[index]->adopt(std::move(socket));
  stream = loop::secure(*loops_[index], std::move(stream), app_.make_tls_engine());
  hooks_.serve(index, {std::move(stream), descriptor});
}

void Loops::distribute(net::Descriptor socket) {
  const std::size_t index = next_++ % size();
  if (index == 0) return adopt(0, std::move(socket));
  loops_[index]->run_soon(
      [this, index, shared = std::make_shared<net::Descriptor>(std::move(socket))] {
        try {
          adopt(index, std::move(*shared));
        } catch (const std::exception&) {
          return;  // No memory for it. The socket has closed.
        }
      });
}

}  // namespace tandem::reactive
