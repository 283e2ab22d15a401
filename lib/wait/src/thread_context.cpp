#include <poll.h>

#include <condition_variable>
#include <limits>
#include <thread>
#include <vector>

#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/wait/threads.hpp"

namespace tandem::wait {
namespace {

/// Unlike std::latch, it may be destroyed as soon as `wait` returns, and it never spins.
class Countdown {
 public:
  explicit Countdown(std::size_t count) : left_(count) {}

  void arrive(flux::Error error = nullptr) {
    const std::lock_guard lock(mutex_);
    if (!first_error_) first_error_.swap(error);
    error = nullptr;
    if (--left_ == 0) zero_.notify_one();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    zero_.wait(lock, [this] { return left_ == 0; });
    if (first_error_) std::rethrow_exception(first_error_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable zero_;
  std::size_t left_;
  flux::Error first_error_;
};

struct ParkedThread final : Semaphore::Waiter {
  void run() noexcept override { granted.arrive(); }
  Countdown granted{1};
};

struct BranchTask final : flux::Task {
  void run() noexcept override {
    flux::Error error;
    try {
      (*branch)(*context, index);
    } catch (...) {
      error = std::current_exception();
    }
    done->arrive(std::move(error));
  }
  void reject(flux::Error error) noexcept override { done->arrive(std::move(error)); }

  Context* context = nullptr;
  const Context::Branch* branch = nullptr;
  std::size_t index = 0;
  Countdown* done = nullptr;
};

}  // namespace

std::unique_ptr<flux::Scheduler> elastic_pool(std::optional<std::size_t> bound) {
  constexpr std::size_t no_bound = std::numeric_limits<std::size_t>::max();
  return std::make_unique<flux::ThreadPool>(
      flux::schedulers::bounded_elastic_options(bound.value_or(no_bound), no_bound));
}

void ThreadContext::sleep(Duration duration) { std::this_thread::sleep_for(duration); }

Lease ThreadContext::lease(Semaphore& semaphore) {
  const flux::TimePoint asked_at = std::chrono::steady_clock::now();
  if (ParkedThread thread; !semaphore.acquire(thread)) thread.granted.wait();
  return {semaphore, asked_at};
}

std::unique_ptr<Channel> ThreadContext::connect(std::span<const net::Address> addresses,
                                                Duration timeout) {
  net::Descriptor socket = net::connect_to(addresses, timeout);
  net::set_blocking(socket.get(), true);
  return std::make_unique<SocketChannel>(std::move(socket));
}

void ThreadContext::await(int descriptor, short events) {
  pollfd event{descriptor, events, 0};
  ::poll(&event, 1, -1);
}

void ThreadContext::run_parallel(std::size_t count, const Branch& branch) {
  Countdown done(count);
  std::vector<BranchTask> tasks(count);
  for (std::size_t index = count; index-- > 0;) {
    BranchTask& task = tasks[index];
    task.context = this;
    task.branch = &branch;
    task.index = index;
    task.done = &done;
    index == 0 ? task.run() : branch_pool_->post(task);
  }
  for (BranchTask& task : tasks) {
    if (branch_pool_->cancel(task)) task.run();
  }
  done.wait();
}

}  // namespace tandem::wait
