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
      Site& site = sites_.emplace_back(Site{app, router_, loops_[index], cancels});
      site.hub =
          &hubs_.emplace_back(app, site.loop, [&site](loop::StreamPtr lane, app::Carrier carrier) {
            Connection::open(site, std::move(lane), std::move(carrier));
          });
    }
    const auto adopt = [this](std::size_t index, net::Descriptor socket) {
      Connection::open(sites_[index], loops_.open(index, std::move(socket)));
    };
    const auto sweep = [this](std::size_t index) {
      const app::TimePoint now = app::Clock::now();
      for (const auto& connection : sites_[index].connections) connection->check_deadline(now);
    };
    loops_.start(listener, {adopt, sweep});
  }

  ~LoopServer() override { loops_.stop(); }

  void close_idle() override {
    for (Site& site : sites_) {
      site.hub->drain();
      site.loop.run_soon([&site] {
        for (const auto& connection : site.connections) connection->close_if_idle();
      });
    }
  }

 private:
  Loops loops_;
  Router router_;
  std::deque<http2::Hub> hubs_;
  std::deque<Site> sites_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_loops(app::Application& app, app::Listener& listener,
                                            Router router, bool cancels_at_end_of_input) {
  return std::make_unique<LoopServer>(app, listener, std::move(router), cancels_at_end_of_input);
}

}  // namespace tandem::reactive
