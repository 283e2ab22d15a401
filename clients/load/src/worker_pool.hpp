#pragma once

#include <deque>
#include <future>
#include <vector>

#include "tandem/load/run.hpp"
#include "worker.hpp"

namespace tandem::load {

/// The threads that drive one group. Their connections stay open until it is destroyed, so that
/// none is closed while the server is still being measured.
class WorkerPool {
 public:
  WorkerPool(ClientGroup group, const spec::LoadSpec& spec, const Target& target,
             const Clock& clock);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Each thread moves to `cpus`, if there are any, and starts when `go` is ready or abandoned.
  void launch(const std::vector<int>& cpus, const std::shared_future<void>& go);
  /// Whether all the threads have ended, waiting up to `patience` for that.
  bool ended(Duration patience) const;
  void halt();
  void add_to(Progress& progress) const;
  /// Waits for the threads, and throws what one of them threw.
  Result finish(Diagnostics& diagnostics);

 private:
  ClientGroup group_;
  OpenLoad open_load_;
  std::deque<Poller> pollers_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::future<void>> threads_;
};

}  // namespace tandem::load
