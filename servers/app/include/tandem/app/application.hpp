#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <string>

#include "tandem/app/counter.hpp"
#include "tandem/app/random.hpp"
#include "tandem/flux/scheduler.hpp"
#include "tandem/spec/server.hpp"
#include "tandem/tls/engine.hpp"
#include "tandem/wait/semaphore.hpp"
#include "tandem/web/message.hpp"

namespace tandem::app {

using Clock = std::chrono::steady_clock;
using flux::Duration;
using flux::TimePoint;

struct Counters {
  Counter requests;
  Counter items_produced;
  Counter shed;
  Counter cancelled;
  Counter threads_refused;  ///< Outside the pools, which count their own.
  Counter queue_waits;
  Counter queue_wait_ns;
  BusyTime worker_busy;
  Counter loop_lag_samples;
  Counter loop_lag_ns;
};

/// The settings and the state that all connections share, whatever the model. Thread-safe.
class Application {
 public:
  /// Throws spec::UsageError if the settings cannot serve the service, and CoarseClock if the
  /// machine cannot.
  explicit Application(spec::ServerSpec settings);

  const spec::ServerSpec& spec() const { return spec_; }
  Counters& counters() { return counters_; }
  wait::Semaphore& resource(std::size_t index) { return resources_[index]; }
  /// The places in the pool of connections, where `spec().database` is set.
  wait::Semaphore& database_permits() { return resources_.back(); }
  /// For calls that must not hold a loop.
  flux::Scheduler& offload_pool() { return *offload_pool_; }
  /// For a client of the server that `call` steps reach. None if there is no such server.
  std::optional<web::Options> upstream() const;
  /// For an accepted connection. Null if the server has no certificate.
  std::unique_ptr<tls::Engine> make_tls_engine() const;

  /// The draws of the next request: the nth request gets the same in every model.
  Random next_random() { return {spec_.seed, drawn_.fetch_add(1, std::memory_order_relaxed)}; }

  /// How many requests may be in progress before the next must wait or be shed.
  std::size_t capacity() const;
  /// Counts a request in, unless that would pass `capacity()`.
  bool try_admit();
  void dismiss() { in_progress_.fetch_sub(1, std::memory_order_relaxed); }

  /// How often the deadlines of connections are checked.
  Duration sweep_period() const;

  /// The body of `/stats`.
  std::string stats_json() const;

  std::atomic<std::size_t> connections{0};
  /// The sessions of HTTP/2 streams. One can outlast its connection, but starts only within it.
  std::atomic<std::size_t> streams{0};
  bool is_serving() const { return connections > 0 || streams > 0; }
  /// Once set, each reply closes its connection.
  std::atomic<bool> draining{false};

 private:
  spec::ServerSpec spec_;
  bool offloads_ = false;
  std::optional<tls::Context> tls_;
  std::deque<wait::Semaphore> resources_;
  std::unique_ptr<flux::Scheduler> offload_pool_;
  Counters counters_;
  std::atomic<std::uint64_t> drawn_{0};
  std::atomic<std::size_t> in_progress_{0};
};

}  // namespace tandem::app
