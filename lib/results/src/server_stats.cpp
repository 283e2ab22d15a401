#include "tandem/results/server_stats.hpp"

namespace tandem::results {

ServerCounters counters_between(const ServerStats& first, const ServerStats& last, double seconds) {
  using S = ServerStats;
  const auto rate = [&](std::uint64_t before, std::uint64_t after) {
    return (static_cast<double>(after) - static_cast<double>(before)) / seconds;
  };
  const auto rate_of = [&](S::Count S::* count) -> std::optional<double> {
    if (!(last.*count)) return std::nullopt;
    return rate((first.*count).value_or(0), *(last.*count));
  };
  ServerCounters counters{.served_rps = rate_of(&S::requests).value() - rate_of(&S::shed).value(),
                          .loops = last.loops,
                          .context_switches_per_s = rate_of(&S::context_switches),
                          .threads_refused_per_s = rate_of(&S::threads_refused)};
  if (const auto samples = rate_of(&S::loop_lag_samples); samples > 0) {
    counters.loop_lag_us = rate_of(&S::loop_lag_us).value() / *samples;
  }
  if (last.pool) {
    counters.workers = {*last.pool, rate_of(&S::queue_waits).value(),
                        rate_of(&S::worker_busy_us).value() / 1e6,
                        rate_of(&S::queue_wait_us).value() / 1e6};
  }
  for (const auto& [name, after] : last.resources) {
    const S::Resource& before = first.resources.at(name);
    counters.resources[name] = {after.size, rate(before.leases, after.leases),
                                rate(before.held_us, after.held_us) / 1e6,
                                rate(before.wait_us, after.wait_us) / 1e6};
  }
  return counters;
}

}  // namespace tandem::results
