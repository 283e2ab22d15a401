#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "tandem/app/application.hpp"
#include "tandem/app/server.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::reactive {

/// The `--loops` threads. The first also accepts, and distributes connections in turn. Each
/// measures its own lag, as the lateness of a periodic timer.
class Loops {
 public:
  /// Each is called on the loop with that index.
  struct Hooks {
    std::function<void(std::size_t index, net::Descriptor socket)> adopt;
    std::function<void(std::size_t index)> sweep;
  };

  explicit Loops(app::Application& app);
  ~Loops();

  void start(app::Listener& listener, Hooks hooks);
  /// Waits for the threads. The loops live on, so that streams can still be closed.
  void stop();

  /// The stream of an accepted socket, behind TLS if the server has a certificate.
  loop::StreamPtr open(std::size_t index, net::Descriptor socket);

  std::size_t size() const { return loops_.size(); }
  loop::Loop& operator[](std::size_t index) { return *loops_[index]; }

 private:
  class Ticker;

  void distribute(net::Descriptor socket);

  app::Application& app_;
  Hooks hooks_;
  std::vector<std::unique_ptr<Ticker>> tickers_;
  std::vector<std::unique_ptr<loop::Loop>> loops_;
  std::vector<std::thread> threads_;
  std::size_t next_ = 0;
};

}  // namespace tandem::reactive
