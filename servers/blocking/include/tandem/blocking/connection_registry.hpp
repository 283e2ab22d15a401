#pragma once

#include <sys/socket.h>

#include <list>
#include <mutex>

#include "tandem/blocking/connection.hpp"

namespace tandem::blocking {

/// The open connections, so that another thread can end the idle ones. It does so by shutting the
/// socket's reading side: the owner then reads an end, as if the client had left. Thread-safe.
class ConnectionRegistry {
  struct Member {
    const Connection* connection;
    int socket;
  };

 public:
  /// Destroy it before the connection and its socket.
  class Entry {
   public:
    Entry(ConnectionRegistry& registry, const Connection& connection, int socket)
        : registry_(registry) {
      const std::lock_guard lock(registry_.mutex_);
      place_ = registry_.members_.insert(registry_.members_.end(), {&connection, socket});
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      const std::lock_guard lock(registry_.mutex_);
      registry_.members_.erase(place_);
    }

   private:
    ConnectionRegistry& registry_;
    std::list<Member>::iterator place_;
  };

  /// Ends the connections that have been idle since before `time`.
  void close_idle(app::TimePoint time = app::TimePoint::max()) {
    const std::lock_guard lock(mutex_);
    for (const Member& member : members_) {
      if (member.connection->idle_since() < time) ::shutdown(member.socket, SHUT_RD);
    }
  }

 private:
  std::mutex mutex_;
  std::list<Member> members_;
};

}  // namespace tandem::blocking
