#include "tandem/reactive/server.hpp"

#include <deque>

#include "tandem/reactive/connection.hpp"
#include "tandem/reactive/loops.hpp"

namespace tandem::reactive {
namespace {

class LoopServer final : public app::Server {
 public:
  LoopServer(app::Application& app, app::Listener& listener, Router router, bool cancels)
      : loops_(app), router_(std::move(router)) {
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      states_.push_back({app, router_, loops_[index], cancels, &loops_.http2(index)});
    }
    const auto serve = [this](std::size_t index, Loops::Accepted accepted) {
      Connection::open(states_[index], std::move(accepted.stream), std::move(accepted.budget));
    };
    const auto sweep = [this](std::size_t index) {
      const app::TimePoint now = app::Clock::now();
      for (const auto& connection : states_[index].connections) connection->check_deadline(now);
    };
    loops_.start(listener, {serve, sweep});
  }

  ~LoopServer() override { loops_.stop(); }

  void close_idle() override {
    loops_.drain_http2();
    for (LoopState& state : states_) {
      state.loop.run_soon([&state] {
        for (const auto& connection : state.connections) connection->close_if_idle();
      });
    }
  }

 private:
  Loops loops_;
  Router router_;

  std::deque<LoopState> states_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_loops(app::Application& app, app::Listener& listener,
                                            Router router, bool cancels_at_end_of_input) {
  return std::make_unique<LoopServer>(app, listener, std::move(router), cancels_at_end_of_input);
}

}  // namespace tandem::reactive
