#pragma once

#ifdef __linux__
#include <sched.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/schedulers/task_queue.hpp"
#include "tandem/flux/schedulers/timer_queue.hpp"

namespace tandem::flux {

struct PoolOptions {
  std::size_t threads = 1;                                      // at most; started when needed
  std::size_t queue = std::numeric_limits<std::size_t>::max();  // tasks that may wait for one
  Duration idle_timeout = Duration::max();                      // a thread idle so long ends
  Duration spin = Duration::zero();  // how long an idle thread looks for work before it sleeps
  bool may_block = true;             // false makes `block` an error on its threads
};

/// Threads that share one queue. Thread-safe. Destroying it waits for the running tasks and rejects
/// the rest, so it must not be destroyed by one of its own.
class ThreadPool : public Scheduler {
 public:
  explicit ThreadPool(const PoolOptions& options) : options_(options) {
    detail::require(options.threads > 0, "a thread pool needs at least one thread");
  }

  ~ThreadPool() override {
    Lock lock(mutex_);
    stopping_ = true;
    while (!sleepers_.empty()) wake(*sleepers_.back())->wakeup.notify_one();
    all_gone_.wait(lock, [this] { return threads_ == 0; });
    while (Task* task = ready_.empty() ? timers_.pop_due(TimePoint::max()) : ready_.pop()) {
      refuse(lock, *task, stopped_message);
      lock.lock();
    }
    lock.unlock();
    if (last_gone_.joinable()) last_gone_.join();
  }

  void post(Task& task) noexcept override {
    Wakeup wakeup;
    Lock lock = acquire();
    if (stopping_) return refuse(lock, task, stopped_message);
    if (full()) return refuse(lock, task, "the scheduler's threads are busy and its queue is full");
    // One thread is woken at a time, and it wakes the next if tasks are left. Short tasks are then
    // done by threads that are already running, with no switch between them.
    const bool is_covered = searching_ > 0 && !exceeds_queue(searching_);
    if (!is_covered && (!summon(wakeup) || exceeds_queue(searching_))) {
      return refuse(lock, task, no_thread_message);
    }
    ready_.push(task);
    has_work_.store(true, std::memory_order_relaxed);
  }

  void post_at(Task& task, TimePoint due) noexcept override {
    Wakeup wakeup;
    Lock lock = acquire();
    if (stopping_) return refuse(lock, task, stopped_message);
    if (watcher_ != nullptr && due < watched_due_) wakeup.worker = wake(*watcher_);
    if (unwatched() && !summon(wakeup)) return refuse(lock, task, no_thread_message);
    timers_.push(task, due);
  }

  bool cancel(Task& task) noexcept override {
    const Lock lock = acquire();
    return timers_.remove(task) || ready_.remove(task);
  }

  std::size_t threads() const {
    const Lock lock(mutex_);
    return threads_;
  }

  /// How often the system has refused a thread to any pool of this process.
  static std::uint64_t threads_refused() { return refusals_.load(std::memory_order_relaxed); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Worker : std::enable_shared_from_this<Worker> {
    std::condition_variable wakeup;
    bool asleep = false;
  };

  /// Notifies a worker when it goes out of scope, which is after the lock is released: on a busy
  /// core the worker would otherwise run at once, only to wait for that lock.
  struct Wakeup {
    std::shared_ptr<Worker> worker;

    ~Wakeup() {
      if (worker) worker->wakeup.notify_one();
    }
  };

  static constexpr const char* stopped_message = "the scheduler has stopped";
  static constexpr const char* no_thread_message = "the scheduler could not start a thread";

  /// The lock is held for nanoseconds, so trying again is far cheaper than sleeping on it.
  Lock acquire() {
    for (int tries = 0; tries < 100; ++tries) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return Lock(mutex_);
  }

  static void refuse(Lock& lock, Task& task, const char* why) {
    lock.unlock();
    task.reject(detail::to_error(RejectedError(why)));
  }

  /// Whether one more task would overfill the queue, given `spare` threads to take tasks from it.
  bool exceeds_queue(std::size_t spare) const {
    return ready_.size() >= spare && ready_.size() - spare >= options_.queue;
  }

  bool full() const {
    return exceeds_queue(options_.threads - threads_ + searching_ + sleepers_.size());
  }

  bool unwatched() const { return watcher_ == nullptr && searching_ == 0; }

  /// Brings in another thread if there is one to be had. False if the pool has none at all.
  bool summon(Wakeup& wakeup) {
    if (!sleepers_.empty()) {
      // The latest to sleep, so that the others can time out.
      wakeup.worker = wake(*sleepers_.back());
    } else if (threads_ < options_.threads) {
      if (detail::attempt([this] { spawn(); })) {
        refusals_.fetch_add(1, std::memory_order_relaxed);
      } else {
        ++threads_;
        ++searching_;
      }
    }
    return threads_ != 0;
  }

  void spawn() {
    running_.reserve(std::max(running_.capacity(), 2 * running_.size() + 1));
    running_.emplace_back([this] { work(); });
  }

  /// Counts a worker as awake. The caller notifies it.
  std::shared_ptr<Worker> wake(Worker& worker) {
    sleepers_.erase(std::find(sleepers_.rbegin(), sleepers_.rend(), &worker).base() - 1);
    if (watcher_ == &worker) watcher_ = nullptr;
    worker.asleep = false;
    ++searching_;
    return worker.shared_from_this();
  }

  void work() {
    std::optional<NonBlockingScope> scope;
    if (!options_.may_block) scope.emplace();
    const auto self = std::make_shared<Worker>();
    Lock lock(mutex_);
    while (Task* task = find_task(lock, *self)) {
      leave_search(lock);
      task->run();
      if (!lock.try_lock()) give_way(lock);
      ++searching_;
    }
    retire(lock);
  }

  /// Unlocks, having seen to it that the other tasks and the timers are not left without a thread.
  void leave_search(Lock& lock) {
    Wakeup wakeup;
    --searching_;
    if ((!ready_.empty() && searching_ == 0) || (!timers_.empty() && unwatched())) summon(wakeup);
    lock.unlock();
  }

  /// Workers meet at the lock when their tasks are so short that one thread does them faster than
  /// two, which pass every cache line back and forth. So the one that lost stays away for a while.
  void give_way(Lock& lock) {
    const TimePoint until = now() + (options_.threads > 1 ? options_.spin : Duration::zero());
    while (now() < until) std::this_thread::yield();
    lock = acquire();
  }

  /// Null means that this thread is to end.
  Task* find_task(Lock& lock, Worker& self) {
    bool may_spin = options_.spin > Duration::zero();
    bool timed_out = false;
    while (!stopping_) {
      if (!timers_.empty()) release_due_timers();
      if (Task* task = ready_.pop()) return task;
      has_work_.store(false, std::memory_order_relaxed);
      if (timed_out && (timers_.empty() || watcher_ != nullptr)) break;
      if (std::exchange(may_spin, false)) {
        spin(lock);
      } else {
        timed_out = sleep(lock, self);
      }
    }
    return nullptr;
  }

  void release_due_timers() {
    const TimePoint time = now();
    while (Task* task = timers_.pop_due(time)) ready_.push(*task);
  }

  void spin(Lock& lock) {
    const TimePoint until = std::min(now() + options_.spin, timers_.next_due());
    lock.unlock();
    while (!has_work_.load(std::memory_order_relaxed) && now() < until) std::this_thread::yield();
    lock = acquire();
  }

  /// One sleeper also watches the timers. True means that it slept for the whole idle timeout.
  bool sleep(Lock& lock, Worker& self) {
    const TimePoint idle_until = detail::after(now(), options_.idle_timeout);
    TimePoint until = idle_until;
    if (watcher_ == nullptr && !timers_.empty()) {
      watcher_ = &self;
      until = watched_due_ = std::min(until, timers_.next_due());
    }
    --searching_;
    self.asleep = true;
    sleepers_.push_back(&self);
    const auto woken = [&self] { return !self.asleep; };
    if (until == TimePoint::max()) self.wakeup.wait(lock, woken);
    if (self.wakeup.wait_until(lock, until, woken)) return false;
    wake(self);
    return until == idle_until;
  }

  /// Each thread that ends joins the one before it, and the destructor joins the last.
  void retire(Lock& lock) {
    const auto self = std::find_if(running_.begin(), running_.end(), [](const std::thread& thread) {
      return thread.get_id() == std::this_thread::get_id();
    });
    std::thread previous = std::exchange(last_gone_, std::move(*self));
    running_.erase(self);
    --searching_;
    if (--threads_ == 0) all_gone_.notify_all();
    lock.unlock();
    if (previous.joinable()) previous.join();
  }

  static inline std::atomic<std::uint64_t> refusals_{0};

  const PoolOptions options_;
  mutable std::mutex mutex_;
  TaskQueue ready_;
  TimerQueue timers_;
  std::size_t threads_ = 0;
  std::size_t searching_ = 0;  // threads that are awake and have no task
  std::vector<Worker*> sleepers_;
  Worker* watcher_ = nullptr;
  TimePoint watched_due_;
  bool stopping_ = false;
  std::atomic<bool> has_work_{false};  // a hint for spinning threads
  std::vector<std::thread> running_;
  std::thread last_gone_;
  std::condition_variable all_gone_;
};

namespace schedulers {

/// The CPUs that this process may run on.
inline std::size_t cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// For computing: a fixed number of threads that must not block.
inline PoolOptions parallel_options(std::size_t threads = cores()) {
  return {.threads = threads, .spin = std::chrono::microseconds(20), .may_block = false};
}

/// For blocking calls: threads come and go with the load, and past the queue tasks are rejected.
inline PoolOptions bounded_elastic_options(std::size_t threads = 10 * cores(),
                                           std::size_t queue = 100'000) {
  return {.threads = threads, .queue = queue, .idle_timeout = std::chrono::seconds(60)};
}

// The shared pools are never destroyed, so that a running pipeline cannot hold up the exit.

inline ThreadPool& single() {
  static ThreadPool& pool = *new ThreadPool(parallel_options(1));
  return pool;
}

inline ThreadPool& parallel() {
  static ThreadPool& pool = *new ThreadPool(parallel_options());
  return pool;
}

inline ThreadPool& bounded_elastic() {
  static ThreadPool& pool = *new ThreadPool(bounded_elastic_options());
  return pool;
}

}  // namespace schedulers
}  // namespace tandem::flux
