#pragma once

#include <poll.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "protocol.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/tls/engine.hpp"
#include "tandem/wait/semaphore.hpp"

namespace tandem::web {

inline std::optional<tls::Context> tls_context_for(const Options& options, const net::Url& base) {
  if (!base.secure) return std::nullopt;
  return tls::Context::client({options.ca_file, options.insecure});
}

/// A server and the idle connections to it, kept apart by the loop that each belongs to.
/// Thread-safe.
template <class Transport>
class Origin {
 public:
  struct Connection {
    Transport transport;
    int socket = -1;  ///< Beneath the transport, and its TLS.
    ResponseReader reader;
    flux::TimePoint idle_since;
  };

  explicit Origin(Options settings)
      : options(std::move(settings)),
        base(net::parse_url(options.base_url)),
        addresses(net::resolve(base.host, base.port)),
        tls_(tls_context_for(options, base)) {
    if (options.max_connections) permits.emplace(*options.max_connections);
  }

  /// For a new connection. Null unless the origin is https.
  std::unique_ptr<tls::Engine> make_tls_engine() const {
    return tls_ ? std::make_unique<tls::Engine>(*tls_, base.host) : nullptr;
  }

  /// The connection that was used last and that the server has not closed, or null.
  std::unique_ptr<Connection> take(const void* home, bool can_resend) {
    const flux::TimePoint now = std::chrono::steady_clock::now();
    while (std::unique_ptr<Connection> connection = take_latest(home, now - max_idle)) {
      if (can_resend && now - connection->idle_since < unchecked_idle) return connection;
      // Between replies, all that can come is the end or a notice of it, such as a 408.
      if (!net::wait_for(connection->socket, POLLIN, Duration::zero())) return connection;
    }
    return nullptr;
  }

  /// Closes a connection that cannot serve again.
  void give_back(const void* home, std::unique_ptr<Connection> connection) {
    if (!connection->reader.is_reusable()) return;
    connection->idle_since = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    idle_[home].push_back(std::move(connection));
  }

  Duration timeout_of(const Request& request) const {
    return request.read_timeout.value_or(options.read_timeout);
  }

  const Options options;
  const net::Url base;
  const std::vector<net::Address> addresses;
  std::optional<wait::Semaphore> permits;

 private:
  static constexpr std::chrono::seconds max_idle{15};
  /// Spares a busy connection a system call for each request that could be sent again anyway.
  static constexpr std::chrono::milliseconds unchecked_idle{10};

  std::unique_ptr<Connection> take_latest(const void* home, flux::TimePoint too_old) {
    const std::lock_guard lock(mutex_);
    auto& idle = idle_[home];
    while (!idle.empty() && idle.front()->idle_since < too_old) idle.pop_front();
    if (idle.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle.back());
    idle.pop_back();
    return connection;
  }

  std::optional<tls::Context> tls_;
  std::mutex mutex_;
  std::map<const void*, std::deque<std::unique_ptr<Connection>>> idle_;
};

}  // namespace tandem::web
