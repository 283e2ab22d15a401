#include "server_state.hpp"

#include <thread>

#include "http2_stream.hpp"
#include "tandem/http2/connection_manager.hpp"
#include "tandem/loop/secure.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::blocking {
namespace {

std::unique_ptr<wait::SecureChannel> tls_over(wait::Channel& socket, const app::Application& app) {
  auto engine = app.make_tls_engine();
  return engine ? std::make_unique<wait::SecureChannel>(socket, std::move(engine)) : nullptr;
}

/// A connection that has turned out to speak HTTP/2, on its way to another thread.
struct DetachedSocket {
  app::Counted counted;
  net::Descriptor socket;
  std::unique_ptr<tls::Engine> engine;
  std::string input;
};

}  // namespace

AcceptedConnection::AcceptedConnection(ServerState& server, net::Descriptor accepted)
    : state(server),
      socket(std::move(accepted)),
      secure(tls_over(socket, server.workers.app)),
      connection(server.workers.app, server.router,
                 secure ? static_cast<wait::Channel&>(*secure) : socket, server.workers.context),
      entry(server.registry, connection, socket.descriptor()) {}

/// A thread that moves the frames of HTTP/2 connections, since no one worker can own a socket that
/// many requests share. It runs no handler: each request goes to a worker. Up to `--loops` of them
/// start, as such connections come.
struct ServerState::Http2Loop {
  explicit Http2Loop(ServerState& state)
      : manager(state.workers.app, *loop,
                std::bind_front(Http2Stream::open, std::ref(state.workers), std::cref(state.router),
                                std::ref(*loop))) {}
  ~Http2Loop() { loop->stop(); }

  void adopt(DetachedSocket connection) {
    try {
      net::set_blocking(connection.socket.get(), false);
      loop::StreamPtr stream = loop->adopt(std::move(connection.socket));
      stream = loop::secure(*loop, std::move(stream), std::move(connection.engine));
      manager.adopt(std::move(stream), connection.input);
    } catch (const std::exception&) {
      return;  // No memory for it. The socket closes.
    }
  }

  std::unique_ptr<loop::Loop> loop = loop::make_loop();
  http2::ConnectionManager manager;
  std::jthread thread{[this] { loop->run(); }};
};

ServerState::ServerState(app::Application& app, Router routes, app::WorkerPool::Size size)
    : router(std::move(routes)), workers(app, size) {}

ServerState::~ServerState() = default;

void ServerState::retire(std::unique_ptr<AcceptedConnection> client) noexcept {
  const std::optional<std::string_view> input = client->connection.http2_input();
  if (!input) return;
  try {
    const auto detached = std::make_shared<DetachedSocket>();
    detached->input = *input;
    detached->counted = app::count_in(workers.app.connections);
    detached->socket = client->socket.release();
    if (client->secure) detached->engine = std::exchange(client->secure, nullptr)->release();
    client.reset();  // First, so that the registry names no socket which a loop may close.

    const std::lock_guard lock(mutex_);
    if (next_ == loops_.size()) loops_.push_back(std::make_unique<Http2Loop>(*this));
    Http2Loop& http2 = *loops_[next_];
    next_ = (next_ + 1) % *workers.app.spec().loops;
    http2.loop->run_soon([&http2, detached] { http2.adopt(std::move(*detached)); });
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      workers.app.counters().threads_refused.add();
    }
  } catch (const std::exception&) {
    return;  // The socket has closed.
  }
}

void ServerState::close_idle() {
  registry.close_idle();
  const std::lock_guard lock(mutex_);
  for (const auto& http2 : loops_) http2->manager.drain();
}

}  // namespace tandem::blocking
