#pragma once

#include <memory>

#include "http2_loops.hpp"
#include "tandem/blocking/connection_registry.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::blocking {

/// What the two models on threads share. They differ in when a connection holds a worker.
struct ServerState {
  /// `room` is as for a Crew.
  ServerState(app::Application& application, Router routes,
              std::unique_ptr<flux::Scheduler> threads, wait::Semaphore* room = nullptr)
      : app(application),
        router(std::move(routes)),
        context(app.spec().fanout_pool),
        workers(std::move(threads)),
        http2({app, router, context, *workers, room}) {}

  void close_idle() {
    registry.close_idle();
    http2.drain();
  }

  app::Application& app;
  Router router;
  wait::ThreadContext context;
  ConnectionRegistry registry;
  std::unique_ptr<flux::Scheduler> workers;
  Http2Loops http2;
};

/// An accepted connection, as a task for a worker.
struct AcceptedConnection : flux::Task {
  AcceptedConnection(ServerState& host, net::Descriptor accepted)
      : state(host),
        socket(host.app, std::move(accepted)),
        connection(host.app, host.router, socket.channel(), host.context),
        entry(host.registry, connection, socket.descriptor()) {}

  ServerState& state;
  Socket socket;
  Connection connection;
  ConnectionRegistry::Entry entry;
};

}  // namespace tandem::blocking
