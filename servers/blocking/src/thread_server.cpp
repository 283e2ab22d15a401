#include <poll.h>

#include <thread>

#include "framers.hpp"
#include "tandem/blocking/roster.hpp"
#include "tandem/blocking/servers.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::blocking {
namespace {

class ThreadServer final : public app::Server {
 public:
  ThreadServer(app::Application& app, app::Listener& listener, Router router)
      : app_(app),
        router_(std::move(router)),
        context_(app.spec().fanout_pool),
        acceptor_([this, &listener] { accept(listener); }) {}

  void close_idle() override {
    roster_.close_idle();
    framers_.drain();
  }

 private:
  /// A connection's life, on a thread that it has to itself.
  struct Visit final : flux::Task {
    Visit(ThreadServer& owner, net::Descriptor accepted)
        : server(owner),
          socket(server.app_, std::move(accepted)),
          connection(server.app_, server.router_, socket.channel(), server.context_),
          entry(server.roster_, connection, socket.descriptor()) {}

    void run() noexcept override {
      while (connection.serve()) {
      }
      server.framers_.adopt_or_close(std::unique_ptr<Visit>(this));
    }
    void reject(flux::Error) noexcept override { delete this; }

    ThreadServer& server;
    Socket socket;
    Connection connection;
    Roster::Entry entry;
  };

  void accept(app::Listener& listener) {
    const std::function<void(net::Descriptor)> adopt = [this](net::Descriptor socket) {
      threads_.post(*new Visit(*this, std::move(socket)));
    };
    do {
      net::wait_for(listener.descriptor(), POLLIN, std::chrono::hours(1));
    } while (listener.accept_ready(app::Listener::Sockets::blocking, adopt));
  }

  app::Application& app_;
  Router router_;
  wait::ThreadContext context_;
  Roster roster_;
  // A thread whose connection has closed takes the next, which is cheaper than starting one.
  flux::ThreadPool threads_{{.threads = std::numeric_limits<std::size_t>::max(),
                             .queue = 0,
                             .idle_timeout = std::chrono::seconds(1)}};
  Framers framers_{{app_, router_, context_, threads_}};
  std::jthread acceptor_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_threads(app::Application& app, app::Listener& listener,
                                              Router router) {
  return std::make_unique<ThreadServer>(app, listener, std::move(router));
}

}  // namespace tandem::blocking
