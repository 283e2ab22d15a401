#pragma once

#include <memory>

#include "http2_loops.hpp"
#include "tandem/blocking/connection_registry.hpp"

namespace tandem::blocking {

/// What the two models on threads share. They differ in when a connection holds a worker.
struct ServerState {
  ServerState(app::Application& app, Router routes, app::WorkerPool::Size size)
      : router(std::move(routes)), workers(app, size) {}

  void close_idle() {
    registry.close_idle();
    http2.drain();
  }

  Router router;
  ConnectionRegistry registry;
  app::WorkerPool workers;
  Http2Loops http2{workers, router};
};

/// An accepted connection, as a task for a worker.
struct AcceptedConnection : flux::Task {
  AcceptedConnection(ServerState& server, net::Descriptor accepted)
      : state(server),
        socket(server.workers.app, std::move(accepted)),
        connection(server.workers.app, server.router, socket.channel(), server.workers.context),
        entry(server.registry, connection, socket.descriptor()) {}

  ServerState& state;
  Socket socket;
  Connection connection;
  ConnectionRegistry::Entry entry;
};

}  // namespace tandem::blocking
