#include "tandem/fibers/server.hpp"

#include <deque>

#include "context.hpp"
#include "tandem/blocking/roster.hpp"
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
    loops_.start(listener, {[this](std::size_t index, net::Descriptor socket) {
                   adopt(contexts_[index], std::move(socket));
                 }});
  }

  ~FiberServer() override { loops_.stop(); }

  void close_idle() override { roster_.close_idle(); }

 private:
  struct Visit {
    Visit(FiberServer& server, FiberContext& context, int descriptor, net::Descriptor socket)
        : channel(context.carrier(), context.carrier().loop().adopt(std::move(socket))),
          connection(server.app_, server.router_, channel, context),
          entry(server.roster_, connection, descriptor) {}

    FiberChannel channel;
    blocking::Connection connection;
    blocking::Roster::Entry entry;
  };

  void adopt(FiberContext& context, net::Descriptor socket) {
    const int descriptor = socket.get();
    const auto visit = std::make_shared<Visit>(*this, context, descriptor, std::move(socket));
    context.carrier().spawn([visit](Fiber&) {
      while (visit->connection.serve()) {
      }
    });
  }

  app::Application& app_;
  reactive::Loops loops_;
  std::deque<FiberContext> contexts_;
  blocking::Router router_;
  blocking::Roster roster_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_fibers(app::Application& app, app::Listener& listener,
                                             blocking::Router router) {
  return std::make_unique<FiberServer>(app, listener, std::move(router));
}

}  // namespace tandem::fibers
