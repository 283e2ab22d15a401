#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "pacer.hpp"
#include "thread_usage.hpp"

namespace tandem::load {

/// Clients that behave alike: the normal ones, the slow ones or the idle ones.
struct ClientGroup {
  std::shared_ptr<const Script> script;  ///< Null where the clients are no users.
  RequestMix mix;
  Recorder::Rules rules;
  std::size_t connections = 0;
  std::size_t threads = 1;
  std::size_t depth = 1;
  Throttle throttle;
  std::optional<ClosedLoad> closed;  ///< Absent for open load.
  Timeline* timeline = nullptr;
  std::uint64_t seed = 0;
  std::size_t rank = 0;
};

/// What the threads saw beyond the result's figures, for the diagnosis.
struct Diagnostics {
  ThreadUsage usage;     ///< The worst thread's.
  Duration throttled{};  ///< By a CPU quota, in the window.
  Shortages shortages;
  Http2Diagnostics http2;
  std::uint64_t stray_replies = 0;
  std::uint64_t encoded_bad_bodies = 0;
  std::uint64_t passed_over = 0;  ///< See `Dialer::passed_over`.
  std::size_t held = 0;           ///< Connections that were answered and are still open.
  Time last_outcome{};
  bool files_cap_connections = false;  ///< Open load has fewer than it would by default.
};

/// One thread's event loop over its share of a group. Its connections close with it.
class Worker {
 public:
  Worker(const ClientGroup& group, std::size_t index, OpenLoad& open_load, const Target& target,
         const Clock& clock, Poller& poller);

  /// Returns when all its requests have had their outcome, or soon after `halt`.
  void run();

  // These three are safe to call from any thread.
  void halt();
  std::uint64_t ok_so_far() const { return ok_so_far_.load(std::memory_order_relaxed); }
  std::uint64_t errors_so_far() const { return errors_so_far_.load(std::memory_order_relaxed); }

  /// Once `run` has returned.
  void add_to(Result& result, Diagnostics& diagnostics) const;

 private:
  enum class Phase : std::uint8_t { warmup, window, draining };

  void keep_time(Time now);
  void end_window(Time now);
  Time next_edge() const;
  void serve(Connection& connection, std::uint32_t events, Time now);
  void expire_overdue(Time now);
  void grant_quotas(Time now);

  WorkerContext context_;
  Throttle throttle_;
  Connections connections_;
  std::unique_ptr<Pacer> pacer_;

  Phase phase_ = Phase::warmup;
  ThreadUsageMeter meter_;
  std::uint64_t read_in_window_ = 0;
  std::uint64_t sent_in_window_ = 0;
  Time last_grant_{};
  Time next_grant_ = never;

  std::atomic<bool> halted_ = false;
  std::atomic<std::uint64_t> ok_so_far_ = 0;
  std::atomic<std::uint64_t> errors_so_far_ = 0;
};

}  // namespace tandem::load
