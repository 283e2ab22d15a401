#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string_view>

#include "tandem/app/session.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::http2 {

class Connection;

/// The HTTP/2 connections of one loop.
///
/// A model sees each as stream channels: connections in memory that carry one HTTP/1.1 request at a
/// time, and are used again like kept connections. So the code that serves HTTP/1.1 serves HTTP/2,
/// with the same handlers, limits, timeouts and counters. Reading from a channel is what reopens
/// its stream's window, a write stays pending while the client's window is shut, and a reset is a
/// failed read or write; with neither pending, it comes to `on_writable`.
///
/// Destroy it after its loop has stopped, and before the loop is destroyed.
class ConnectionManager final : flux::Task {
 public:
  using Serve = std::function<void(loop::StreamPtr channel, app::SharedBudget budget)>;

  ConnectionManager(app::Application& app, loop::Loop& loop, Serve serve);
  ~ConnectionManager();

  /// Takes a connection with nothing pending, whose session `meets_http2`. `input` is what the
  /// session left unread. Call it on the loop.
  void adopt(loop::StreamPtr stream, std::string_view input);

  /// Sends GOAWAY on each connection, which closes once its streams have ended. Thread-safe.
  void drain();

 private:
  friend class Connection;

  void sweep();
  void sweep_later();
  void run() noexcept override;
  void reject(flux::Error) noexcept override {}

  app::Application& app_;
  loop::Loop& loop_;
  Serve serve_;
  std::list<std::unique_ptr<Connection>> connections_;
  bool sweep_is_coming_ = false;
};

}  // namespace tandem::http2
