#include <poll.h>

#include <thread>

#include "server_state.hpp"
#include "tandem/blocking/servers.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::blocking {
namespace {

class ThreadServer final : public app::Server {
 public:
  ThreadServer(app::Application& app, app::Listener& listener, Router router)
      : state_(app, std::move(router), app::WorkerPool::Size::unbounded),
        acceptor_([this, &listener] { accept(listener); }) {}

  void close_idle() override { state_.close_idle(); }

 private:
  /// A connection's life, on a thread that it has to itself.
  struct ConnectionTask final : AcceptedConnection {
    using AcceptedConnection::AcceptedConnection;

    void run() noexcept override {
      while (connection.serve()) {
      }
      state.retire(std::unique_ptr<ConnectionTask>(this));
    }
    void reject(flux::Error) noexcept override { delete this; }
  };

  void accept(app::Listener& listener) {
    const std::function<void(net::Descriptor)> adopt = [this](net::Descriptor socket) {
      state_.workers.threads->post(*new ConnectionTask(state_, std::move(socket)));
    };
    do {
      net::wait_for(listener.descriptor(), POLLIN, std::chrono::hours(1));
    } while (listener.accept_ready(app::Listener::Sockets::blocking, adopt));
  }

  ServerState state_;
  std::jthread acceptor_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_threads(app::Application& app, app::Listener& listener,
                                              Router router) {
  return std::make_unique<ThreadServer>(app, listener, std::move(router));
}

}  // namespace tandem::blocking
