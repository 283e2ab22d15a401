#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/schedulers/task_queue.hpp"

namespace tandem::wait {

/// Units of something scarce, granted in order of asking. Threads, fibers and pipelines all queue
/// here, so no model gets a different discipline. Thread-safe.
class Semaphore {
 public:
  struct Usage {
    std::uint64_t leases = 0;
    flux::Duration waited{};
    flux::Duration held{};
  };

  /// Told on the releasing thread that a unit is now its own.
  class Waiter : public flux::Task {
    void reject(flux::Error) noexcept final {}

   protected:
    ~Waiter() = default;
  };

  explicit Semaphore(std::size_t units) : free_(units) {}

  /// Takes a unit and returns true, or queues `waiter`.
  bool acquire(Waiter& waiter);
  /// Gives back a unit, and adds `usage` to the totals.
  void release(const Usage& usage);
  Usage usage() const;

 private:
  mutable std::mutex mutex_;
  std::size_t free_;
  flux::TaskQueue waiters_;
  Usage usage_;
};

/// Holds a unit that has been acquired, until it is released or destroyed.
class Lease {
 public:
  Lease() = default;
  Lease(Semaphore& semaphore, flux::TimePoint asked_at);

  void release() { unit_.reset(); }

 private:
  struct GiveBack {
    flux::TimePoint asked_at;
    flux::TimePoint granted_at;
    void operator()(Semaphore* semaphore) const;
  };

  std::unique_ptr<Semaphore, GiveBack> unit_;
};

}  // namespace tandem::wait
