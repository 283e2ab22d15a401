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
      LoopState& state = states_.emplace_back(LoopState{app, router_, loops_[index], cancels});
      state.manager = &managers_.emplace_back(
          app, state.loop, [&state](loop::StreamPtr stream, app::SharedBudget budget) {
            Connection::open(state, std::move(stream), std::move(budget));
          });
    }
    const auto adopt = [this](std::size_t index, net::Descriptor socket) {
      Connection::open(states_[index], loops_.open(index, std::move(socket)));
    };
    const auto sweep = [this](std::size_t index) {
      const app::TimePoint now = app::Clock::now();
      for (const auto& connection : states_[index].connections) connection->check_deadline(now);
    };
    loops_.start(listener, {adopt, sweep});
  }

  ~LoopServer() override { loops_.stop(); }

  void close_idle() override {
    for (LoopState& state : states_) {
      state.manager->drain();
      state.loop.run_soon([&state] {
        for (const auto& connection : state.connections) connection->close_if_idle();
      });
    }
  }

 private:
  Loops loops_;
  Router router_;
  std::deque<http2::ConnectionManager> managers_;
  std::deque<LoopState> states_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_loops(app::Application& app, app::Listener& listener,
                                            Router router, bool cancels_at_end_of_input) {
  return std::make_unique<LoopServer>(app, listener, std::move(router), cancels_at_end_of_input);
}

}  // namespace tandem::reactive
