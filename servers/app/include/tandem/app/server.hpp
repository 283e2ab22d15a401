#pragma once

#include <functional>

#include "tandem/net/descriptor.hpp"
#include "tandem/spec/server.hpp"

namespace tandem::app {

/// A model at work. It serves from its construction. Destroy it only once its listener has stopped
/// and no connection is left.
class Server {
 public:
  virtual ~Server() = default;
  /// Makes the connections that are between requests end. May be called from any thread.
  virtual void close_idle() = 0;
};

/// The listening socket, which every model accepts from in the same way.
class Listener {
 public:
  enum class Sockets : bool { blocking, non_blocking };

  explicit Listener(const spec::ServerSpec& spec);

  int descriptor() const { return socket_.get(); }

  /// Takes a batch of waiting connections, without waiting itself; false once stopped. With no
  /// descriptor left it closes them at once, so that clients are refused and the caller does not
  /// spin. A connection for which `adopt` throws is refused too. For one thread at a time.
  bool accept_ready(Sockets kind, const std::function<void(net::Descriptor)>& adopt);

  /// Refuses connections from now on, and makes the socket readable. Thread-safe.
  void stop();

 private:
  void refuse_one();

  net::Descriptor socket_;
  net::Descriptor spare_;
};

}  // namespace tandem::app
