#pragma once

#include <memory>

#include "framers.hpp"
#include "tandem/blocking/roster.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::blocking {

/// What the two models on threads share. They differ in when a connection holds a worker.
struct Premises {
  /// `room` is as for a Crew.
  Premises(app::Application& application, Router routes, std::unique_ptr<flux::Scheduler> threads,
           wait::Semaphore* room = nullptr)
      : app(application),
        router(std::move(routes)),
        context(app.spec().fanout_pool),
        workers(std::move(threads)),
        framers({app, router, context, *workers, room}) {}

  void close_idle() {
    roster.close_idle();
    framers.drain();
  }

  app::Application& app;
  Router router;
  wait::ThreadContext context;
  Roster roster;
  std::unique_ptr<flux::Scheduler> workers;
  Framers framers;
};

/// An accepted connection, as a task for a worker.
struct Guest : flux::Task {
  Guest(Premises& host, net::Descriptor accepted)
      : premises(host),
        socket(host.app, std::move(accepted)),
        connection(host.app, host.router, socket.channel(), host.context),
        entry(host.roster, connection, socket.descriptor()) {}

  Premises& premises;
  Socket socket;
  Connection connection;
  Roster::Entry entry;
};

}  // namespace tandem::blocking
