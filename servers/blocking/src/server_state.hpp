#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "tandem/app/workers.hpp"
#include "tandem/blocking/connection_registry.hpp"
#include "tandem/wait/secure_channel.hpp"

namespace tandem::blocking {

class ServerState;

/// An accepted connection, behind TLS if the server has a certificate, as a task for a worker.
struct AcceptedConnection : flux::Task {
  AcceptedConnection(ServerState& server, net::Descriptor accepted);
  virtual ~AcceptedConnection() {
    if (secure) secure->say_goodbye();
  }

  ServerState& state;
  wait::SocketChannel socket;
  std::unique_ptr<wait::SecureChannel> secure;
  Connection connection;
  ConnectionRegistry::Entry entry;
};

/// What the two models on threads share. They differ in when a connection holds a worker.
/// Thread-safe.
class ServerState {
 public:
  ServerState(app::Application& app, Router routes, app::WorkerPool::Size size);
  ~ServerState();

  /// Destroys a client that has served its last, and goes on with its socket if that speaks HTTP/2.
  void retire(std::unique_ptr<AcceptedConnection> client) noexcept;
  void close_idle();

  const Router router;
  ConnectionRegistry registry;
  app::WorkerPool workers;

 private:
  struct Http2Loop;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Http2Loop>> loops_;
  std::size_t next_ = 0;
};

}  // namespace tandem::blocking
