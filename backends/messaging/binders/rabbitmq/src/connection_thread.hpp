#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "connection.hpp"
#include "tandem/net/descriptor.hpp"

namespace tandem::messaging::rabbitmq {

/// The thread that owns one connection. Other threads leave work in a derived class's queue and
/// call `wake`. It connects when there is work, and drops the connection at any failure.
class ConnectionThread {
 public:
  ConnectionThread(const ConnectionThread&) = delete;
  ConnectionThread& operator=(const ConnectionThread&) = delete;

  void start();
  /// Sends what is queued and disconnects; a broker that does not answer is cut off.
  void stop();

 protected:
  explicit ConnectionThread(BrokerAddress account);
  ~ConnectionThread() = default;

  void wake();
  /// Once true, the last `on_lost` may have come. Read it under the lock of the queue.
  bool stopping() const { return stopping_; }

 private:
  // These run on the thread.
  virtual void on_connected(Connection& /*connection*/) {}
  virtual void on_work(Connection& connection) = 0;
  virtual void on_frame(const amqp_frame_t& frame) = 0;
  /// Everything under way or queued has failed.
  virtual void on_lost(const flux::Error& error) = 0;

  void run();
  void await_activity();
  /// False if more frames may be waiting.
  bool serve();
  void connect();
  void disconnect(const flux::Error& error);

  BrokerAddress account_;
  net::Descriptor bell_;
  std::atomic<bool> has_work_{false};
  std::atomic<bool> asleep_{false};
  std::atomic<bool> stopping_{false};
  std::optional<Connection> connection_;
  std::mutex mutex_;
  std::condition_variable ended_;
  net::Descriptor socket_;  ///< A duplicate, by which `stop` can end a blocked call.
  bool running_ = true;
  std::thread thread_;
};

}  // namespace tandem::messaging::rabbitmq
