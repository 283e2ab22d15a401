#include "tandem/fibers/server.hpp"

#include <deque>

#include "context.hpp"
#include "tandem/blocking/connection_registry.hpp"
#include "tandem/reactive/loops.hpp"

namespace tandem::fibers {
namespace {

class FiberServer final : public app::Server {
 public:
  FiberServer(app::Application& app, app::Listener& listener, blocking::Router router)
      : app_(app), loops_(app), router_(std::move(router)) {
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      contexts_.emplace_back(loops_[index], app.offload_pool());
    }
    loops_.start(listener, {std::bind_front(&FiberServer::serve, this)});
  }

  ~FiberServer() override { loops_.stop(); }

  void close_idle() override {
    registry_.close_idle();
    loops_.drain_http2();
  }

 private:
  struct FiberConnection {
    FiberConnection(FiberServer& server, FiberContext& context, reactive::Loops::Accepted accepted)
        : channel(context.scheduler(), std::move(accepted.stream)),
          connection(server.app_, server.router_, channel, context, std::move(accepted.budget)) {}

    FiberChannel channel;
    blocking::Connection connection;
  };

  void serve(std::size_t index, reactive::Loops::Accepted accepted) {
    const int socket = accepted.socket;
    const auto client =
        std::make_shared<FiberConnection>(*this, contexts_[index], std::move(accepted));
    contexts_[index].scheduler().spawn([this, index, socket, client] {
      std::optional<blocking::ConnectionRegistry::Entry> entry;
      if (socket >= 0) entry.emplace(registry_, client->connection, socket);
      while (client->connection.serve()) {
      }
      if (!client->connection.http2_input()) return;
      // From the loop's own stack, since the manager may resume fibers.
      loops_[index].run_soon([this, index, client] {
        loops_.http2(index).adopt(client->channel.release(), *client->connection.http2_input());
      });
    });
  }

  app::Application& app_;
  reactive::Loops loops_;
  std::deque<FiberContext> contexts_;

  blocking::Router router_;
  blocking::ConnectionRegistry registry_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_fibers(app::Application& app, app::Listener& listener,
                                             blocking::Router router) {
  return std::make_unique<FiberServer>(app, listener, std::move(router));
}

}  // namespace tandem::fibers
