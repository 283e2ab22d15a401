#include "tandem/wait/semaphore.hpp"

namespace tandem::wait {

bool Semaphore::acquire(Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  if (free_ == 0) {
    waiters_.push(waiter);
    return false;
  }
  --free_;
  return true;
}

void Semaphore::release(const Usage& usage) {
  std::unique_lock lock(mutex_);
  usage_.leases += usage.leases;
  usage_.waited += usage.waited;
  usage_.held += usage.held;
  flux::Task* next = waiters_.pop();
  if (next == nullptr) ++free_;
  lock.unlock();
  if (next != nullptr) next->run();
}

Semaphore::Usage Semaphore::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

Lease::Lease(Semaphore& semaphore, flux::TimePoint asked_at)
    : unit_(&semaphore, {asked_at, std::chrono::steady_clock::now()}) {}

void Lease::GiveBack::operator()(Semaphore* semaphore) const {
  semaphore->release({1, granted_at - asked_at, std::chrono::steady_clock::now() - granted_at});
}

}  // namespace tandem::wait
