#include "worker_pool.hpp"

#include <algorithm>

#include "tandem/net/limits.hpp"

namespace tandem::load {

WorkerPool::WorkerPool(ClientGroup group, const spec::LoadSpec& spec, const Target& target,
                       const Clock& clock)
    : group_(std::move(group)), pollers_(group_.threads) {
  group_.rank = spec.rank;
  open_load_.holds_connections = spec.hold_connections;
  group_.mix.take_turns(spec.first_number + spec.rank, spec.ranks);
  for (std::size_t i = 0; !group_.closed && i < group_.threads; ++i) {
    const Schedule lane(spec, i * spec.ranks + spec.rank, group_.threads * spec.ranks);
    open_load_.lanes.emplace_back(lane, pollers_[i]);
  }
  for (std::size_t i = 0; i < group_.threads; ++i) {
    workers_.push_back(std::make_unique<Worker>(group_, i, open_load_, target, clock, pollers_[i]));
  }
}

WorkerPool::~WorkerPool() { halt(); }

void WorkerPool::launch(const std::vector<int>& cpus, const std::shared_future<void>& go) {
  for (const auto& worker : workers_) {
    threads_.push_back(std::async(std::launch::async, [&worker, &cpus, go] {
      if (!cpus.empty()) net::pin_this_thread(cpus);
      go.wait();
      worker->run();
    }));
  }
}

bool WorkerPool::ended(Duration patience) const {
  const auto until = std::chrono::steady_clock::now() + patience;
  return std::ranges::all_of(threads_, [until](const std::future<void>& thread) {
    return thread.wait_until(until) == std::future_status::ready;
  });
}

void WorkerPool::halt() {
  for (const auto& worker : workers_) worker->halt();
}

void WorkerPool::add_to(Progress& progress) const {
  for (const auto& worker : workers_) {
    progress.ok += worker->ok_so_far();
    progress.errors += worker->errors_so_far();
  }
}

Result WorkerPool::finish(Diagnostics& diagnostics) {
  for (std::future<void>& thread : threads_) thread.get();
  Result result;
  for (const auto& worker : workers_) worker->add_to(result, diagnostics);
  result.numbers_used = group_.mix.numbers_used();
  if (group_.script)
    result.numbers_used = std::max(result.numbers_used, group_.script->numbers_used());
  return result;
}

}  // namespace tandem::load
