#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "http2_stream.hpp"
#include "socket.hpp"

namespace tandem::blocking {

/// The threads that move the frames of HTTP/2 connections, since no one worker can own a socket
/// that many requests share. They run no handler: each request goes to a worker. Up to
/// `--loops` of them start, as such connections come. Thread-safe.
class Http2Loops {
 public:
  Http2Loops(app::WorkerPool& workers, const Router& router);
  ~Http2Loops();

  /// Destroys a client whose `connection` has served its last, and goes on with its `socket` if
  /// that speaks HTTP/2.
  template <class Client>
  void adopt_or_close(std::unique_ptr<Client> client) {
    const std::optional<std::string_view> input = client->connection.http2_input();
    if (!input) return;
    DetachedSocket detached = client->socket.release(workers_.app, *input);
    client.reset();  // First, so that no registry names a socket which a loop may close.
    adopt(std::move(detached));
  }

  void drain();

 private:
  struct LoopThread;

  /// Closes the connection if no thread can take it.
  void adopt(DetachedSocket connection) noexcept;

  app::WorkerPool& workers_;
  const Router& router_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<LoopThread>> threads_;
  std::size_t next_ = 0;
};

}  // namespace tandem::blocking
