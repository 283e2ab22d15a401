#include "tandem/fibers/server.hpp"

#include <deque>

#include "context.hpp"
#include "tandem/blocking/connection_registry.hpp"
#include "tandem/http2/connection_manager.hpp"
#include "tandem/reactive/loops.hpp"

namespace tandem::fibers {
namespace {

class FiberServer final : public app::Server {
 public:
  FiberServer(app::Application& app, app::Listener& listener, blocking::Router router)
      : app_(app), loops_(app), router_(std::move(router)) {
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      FiberContext& context = contexts_.emplace_back(loops_[index], app.offload_pool());
      managers_.emplace_back(app, loops_[index],
                             [this, &context](loop::StreamPtr stream, app::SharedBudget budget) {
                               serve_stream(context, std::move(stream), std::move(budget));
                             });
    }
    loops_.start(listener, {[this](std::size_t index, net::Descriptor socket) {
                   adopt(index, std::move(socket));
                 }});
  }

  ~FiberServer() override { loops_.stop(); }

  void close_idle() override {
    registry_.close_idle();
    for (http2::ConnectionManager& manager : managers_) manager.drain();
  }

 private:
  struct FiberConnection {
    FiberConnection(FiberServer& server, FiberContext& context, loop::StreamPtr stream,
                    app::SharedBudget budget)
        : channel(context.scheduler(), std::move(stream)),
          connection(server.app_, server.router_, channel, context, std::move(budget)) {}

    void serve() {
      while (connection.serve()) {
      }
    }

    FiberChannel channel;
    blocking::Connection connection;
  };

  void adopt(std::size_t index, net::Descriptor socket) {
    const int descriptor = socket.get();
    const auto client = std::make_shared<FiberConnection>(
        *this, contexts_[index], loops_.open(index, std::move(socket)), nullptr);
    contexts_[index].scheduler().spawn([this, index, descriptor, client](Fiber&) {
      {
        const blocking::ConnectionRegistry::Entry entry(registry_, client->connection, descriptor);
        client->serve();
      }
      // From the loop's own stack, since the manager may resume fibers.
      if (client->connection.http2_input()) {
        loops_[index].run_soon([this, index, client] {
          managers_[index].adopt(client->channel.release(), *client->connection.http2_input());
        });
      }
    });
  }

  void serve_stream(FiberContext& context, loop::StreamPtr stream, app::SharedBudget budget) {
    const auto client =
        std::make_shared<FiberConnection>(*this, context, std::move(stream), std::move(budget));
    context.scheduler().spawn([client](Fiber&) { client->serve(); });
  }

  app::Application& app_;
  reactive::Loops loops_;
  std::deque<FiberContext> contexts_;
  std::deque<http2::ConnectionManager> managers_;
  blocking::Router router_;
  blocking::ConnectionRegistry registry_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_fibers(app::Application& app, app::Listener& listener,
                                             blocking::Router router) {
  return std::make_unique<FiberServer>(app, listener, std::move(router));
}

}  // namespace tandem::fibers
