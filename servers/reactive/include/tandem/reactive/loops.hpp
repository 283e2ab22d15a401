#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "tandem/app/server.hpp"
#include "tandem/http2/connection_manager.hpp"

namespace tandem::reactive {

/// The `--loops` threads. The first also accepts, and distributes connections in turn. Each
/// measures its own lag, as the lateness of a periodic timer.
class Loops {
 public:
  /// A connection to serve, behind TLS if the server has a certificate, or an HTTP/2 stream.
  struct Accepted {
    loop::StreamPtr stream;
    int socket = -1;           ///< Of a connection.
    app::SharedBudget budget;  ///< Of an HTTP/2 stream.
  };

  /// Each is called on the loop with that index.
  struct Hooks {
    std::function<void(std::size_t index, Accepted accepted)> serve;
    std::function<void(std::size_t index)> sweep;
  };

  explicit Loops(app::Application& app);
  ~Loops();

  void start(app::Listener& listener, Hooks hooks);
  /// Waits for the threads. The loops live on, so that streams can still be closed.
  void stop();

  /// Takes the connections of that loop that open with HTTP/2.
  http2::ConnectionManager& http2(std::size_t index) { return http2_[index]; }
  /// Thread-safe.
  void drain_http2();

  std::size_t size() const { return loops_.size(); }
  loop::Loop& operator[](std::size_t index) { return *loops_[index]; }

 private:
  class Ticker;

  void distribute(net::Descriptor socket);
  void adopt(std::size_t index, net::Descriptor socket);

  app::Application& app_;
  Hooks hooks_;
  std::vector<std::unique_ptr<Ticker>> tickers_;
  std::vector<std::unique_ptr<loop::Loop>> loops_;
  std::deque<http2::ConnectionManager> http2_;
  std::vector<std::thread> threads_;
  std::size_t next_ = 0;
};

}  // namespace tandem::reactive
