#include <sys/resource.h>
#include <sys/stat.h>

#include "tandem/app/application.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/results/server_stats.hpp"

namespace tandem::app {
namespace {

using Count = results::ServerStats::Count;

/// Needs no descriptor, so it works when the server has run out of them.
Count thread_count() {
  struct stat tasks{};
  return ::stat("/proc/self/task", &tasks) == 0 ? Count(tasks.st_nlink - 2) : std::nullopt;
}

long context_switches() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

Count if_used(bool is_used, Count value) { return is_used ? value : std::nullopt; }

std::uint64_t in_us(Duration time) { return time / std::chrono::microseconds(1); }

}  // namespace

std::string Application::stats_json() const {
  const auto [name, has_pool, has_loops, handlers_block, is_spring] =
      traits_of(spec_.model.value_or(spec::Model::threads));
  const bool has_threads = has_pool || !has_loops;

  const std::uint64_t refused =
      flux::ThreadPool::threads_refused() + counters_.threads_refused.total();

  results::ServerStats stats{
      .model = std::string(name),
      .loops = if_used(has_loops, spec_.loops),
      .pool = if_used(has_pool, spec_.pool),
      .queue = if_used(has_pool, spec_.queue),
      .shed_above = if_used(spec_.shed, capacity()),
      .fanout_pool = if_used(has_threads, spec_.fanout_pool),
      .offload_pool = if_used(!has_threads, spec_.offload_pool),
      .client_connections = spec_.client_connections,
      .requests = counters_.requests.total(),
      .items_produced = counters_.items_produced.total(),
      .shed = counters_.shed.total(),
      .cancelled = counters_.cancelled.total(),
      .connections = connections.load(),
      .threads = thread_count(),
      .threads_refused = if_used(has_threads || offloads_ || refused > 0, refused),
      .context_switches = context_switches(),
      .queue_waits = if_used(has_pool, counters_.queue_waits.total()),
      .queue_wait_us = if_used(has_pool, counters_.queue_wait_ns.total() / 1000),
      .worker_busy_us = if_used(has_pool, in_us(counters_.worker_busy.total())),
      .loop_lag_samples = if_used(has_loops, counters_.loop_lag_samples.total()),
      .loop_lag_us = if_used(has_loops, counters_.loop_lag_ns.total() / 1000)};
  for (std::size_t index = 0; index < resources_.size(); ++index) {
    const spec::Resource& resource = spec_.service.resources[index];
    const wait::Semaphore::Usage usage = resources_[index].usage();
    stats.resources[resource.name] = {resource.size, usage.leases, in_us(usage.waited),
                                      in_us(usage.held)};
  }
  return to_json(stats);
}

}  // namespace tandem::app
