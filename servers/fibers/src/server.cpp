#include "tandem/fibers/server.hpp"

#include <deque>

#include "context.hpp"
#include "tandem/blocking/roster.hpp"
#include "tandem/http2/hub.hpp"
#include "tandem/reactive/loops.hpp"

namespace tandem::fibers {
namespace {

class FiberServer final : public app::Server {
 public:
  FiberServer(app::Application& app, app::Listener& listener, blocking::Router router)
      : app_(app), loops_(app), router_(std::move(router)) {
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      FiberContext& context = contexts_.emplace_back(loops_[index], app.offload_pool());
      hubs_.emplace_back(app, loops_[index],
                         [this, &context](loop::StreamPtr lane, app::Carrier carrier) {
                           serve_lane(context, std::move(lane), std::move(carrier));
                         });
    }
    loops_.start(listener, {[this](std::size_t index, net::Descriptor socket) {
                   adopt(index, std::move(socket));
                 }});
  }

  ~FiberServer() override { loops_.stop(); }

  void close_idle() override {
    roster_.close_idle();
    for (http2::Hub& hub : hubs_) hub.drain();
  }

 private:
  struct Visit {
    Visit(FiberServer& server, FiberContext& context, loop::StreamPtr stream, app::Carrier carrier)
        : channel(context.carrier(), std::move(stream)),
          connection(server.app_, server.router_, channel, context, std::move(carrier)) {}

    void serve() {
      while (connection.serve()) {
      }
    }

    FiberChannel channel;
    blocking::Connection connection;
  };

  void adopt(std::size_t index, net::Descriptor socket) {
    const int descriptor = socket.get();
    const auto visit = std::make_shared<Visit>(
        *this, contexts_[index], loops_.open(index, std::move(socket)), app::Carrier());
    contexts_[index].carrier().spawn([this, index, descriptor, visit](Fiber&) {
      {
        const blocking::Roster::Entry entry(roster_, visit->connection, descriptor);
        visit->serve();
      }
      // From the loop's own stack, since the hub may resume fibers.
      if (visit->connection.http2_input()) {
        loops_[index].run_soon([this, index, visit] {
          hubs_[index].adopt(visit->channel.release(), *visit->connection.http2_input());
        });
      }
    });
  }

  void serve_lane(FiberContext& context, loop::StreamPtr lane, app::Carrier carrier) {
    const auto visit = std::make_shared<Visit>(*this, context, std::move(lane), std::move(carrier));
    context.carrier().spawn([visit](Fiber&) { visit->serve(); });
  }

  app::Application& app_;
  reactive::Loops loops_;
  std::deque<FiberContext> contexts_;
  std::deque<http2::Hub> hubs_;
  blocking::Router router_;
  blocking::Roster roster_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_fibers(app::Application& app, app::Listener& listener,
                                             blocking::Router router) {
  return std::make_unique<FiberServer>(app, listener, std::move(router));
}

}  // namespace tandem::fibers
