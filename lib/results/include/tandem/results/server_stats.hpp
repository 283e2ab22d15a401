#pragma once

#include <string_view>

#include "tandem/results/trial.hpp"

namespace tandem::results {

/// What tandem-server answers at `/stats` and prints for SIGUSR1, member for member;
/// docs/servers.md says what each one means. A member that a model does not have is absent.
struct ServerStats {
  using Count = std::optional<std::uint64_t>;
  struct Resource {
    std::uint64_t size = 0, leases = 0, wait_us = 0, held_us = 0;
  };

  std::string model;
  Count loops, pool, queue, shed_above, fanout_pool, offload_pool, client_connections;
  Count requests, items_produced, shed, cancelled, connections;
  Count threads, threads_refused, context_switches;
  Count queue_waits, queue_wait_us, worker_busy_us, loop_lag_samples, loop_lag_us;
  std::map<std::string, Resource> resources;
};

std::string to_json(const ServerStats& stats);
ServerStats server_stats_from_json(std::string_view text);

/// From two readings that are so many seconds apart.
ServerCounters counters_between(const ServerStats& first, const ServerStats& last, double seconds);

}  // namespace tandem::results
