// clang-format off
#include "ring_size.hpp"
// clang-format on

#include <fcntl.h>
#include <sys/resource.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <mutex>

#include "asio_stream.hpp"
#include "tandem/flux/schedulers/task_queue.hpp"
#include "tandem/flux/schedulers/timer_queue.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::loop {
namespace {

/// Tasks and timers wait in queues of their own, so that one Asio handler and one Asio timer serve
/// them all and a wait allocates nothing.
class AsioLoop final : public Loop {
 public:
  ~AsioLoop() override {
    const auto stopped = std::make_exception_ptr(flux::RejectedError("the loop has stopped"));
    while (flux::Task* task = next_task(flux::TimePoint::max())) task->reject(stopped);
  }

  void run() override {
    const flux::NonBlockingScope scope;
    io_.run();
    io_.restart();
  }

  void stop() override { io_.stop(); }

  void post(flux::Task& task) noexcept override {
    const std::lock_guard lock(mutex_);
    ready_.push(task);
    ask_for_turn();
  }

  void post_at(flux::Task& task, flux::TimePoint due) noexcept override {
    const std::lock_guard lock(mutex_);
    timers_.push(task, due);
    if (due < armed_for_) ask_for_turn();
  }

  bool cancel(flux::Task& task) noexcept override {
    const std::lock_guard lock(mutex_);
    return timers_.remove(task) || ready_.remove(task);
  }

  StreamPtr adopt(net::Descriptor socket) override {
    return StreamPtr(new AsioStream(io_, readers_, std::move(socket)));
  }

  StreamPtr adopt_connecting(net::Descriptor socket) override {
    StreamPtr stream = adopt(std::move(socket));
    static_cast<AsioStream&>(*stream).await_connection();
    return stream;
  }

  void watch(int descriptor, std::function<bool()> on_ready) override {
    const int copy = net::checked(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "dup");
    await_ready(watches_.emplace_back(Watch{{io_, copy}, std::move(on_ready)}));
  }

 private:
  struct Watch {
    asio::posix::basic_stream_descriptor<asio::io_context::executor_type> descriptor;
    std::function<bool()> on_ready;
  };

  void await_ready(Watch& watch) {
    watch.descriptor.async_wait(asio::posix::descriptor_base::wait_read,
                                [this, &watch](const boost::system::error_code&) {
                                  if (watch.on_ready()) await_ready(watch);
                                });
  }

  /// Needs the lock.
  void ask_for_turn() {
    if (!std::exchange(turn_is_coming_, true)) asio::post(io_, [this] { take_turn(); });
  }

  flux::Task* next_task(flux::TimePoint now) {
    const std::lock_guard lock(mutex_);
    return ready_.empty() ? timers_.pop_due(now) : ready_.pop();
  }

  /// Runs what is due now. What those tasks post waits for the next turn, so sockets get theirs.
  void take_turn() {
    const flux::TimePoint start = now();
    std::unique_lock lock(mutex_);
    while (flux::Task* task = timers_.pop_due(start)) ready_.push(*task);
    for (std::size_t left = ready_.size(); left > 0 && !ready_.empty(); --left) {
      flux::Task* task = ready_.pop();
      lock.unlock();
      task->run();
      lock.lock();
    }
    turn_is_coming_ = false;
    if (!ready_.empty()) return ask_for_turn();
    if (timers_.next_due() < armed_for_) arm(timers_.next_due());
  }

  /// Needs the lock.
  void arm(flux::TimePoint due) {
    armed_for_ = due;
    timer_.expires_at(due);
    timer_.async_wait([this](const boost::system::error_code& cancelled) {
      if (cancelled) return;
      std::unique_lock lock(mutex_);
      armed_for_ = flux::TimePoint::max();
      if (std::exchange(turn_is_coming_, true)) return;
      lock.unlock();
      take_turn();
    });
  }

  asio::io_context io_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{io_.get_executor()};
  asio::steady_timer timer_{io_};
  TurnQueue<AsioStream> readers_{io_};
  std::list<Watch> watches_;
  std::mutex mutex_;
  flux::TaskQueue ready_;
  flux::TimerQueue timers_;
  flux::TimePoint armed_for_ = flux::TimePoint::max();
  bool turn_is_coming_ = false;
};

std::string why_no_loop(const boost::system::error_code& error, std::size_t loops) {
  const std::string name = is_io_uring ? "io_uring" : "epoll";
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  if (is_io_uring && error.value() == ENOMEM && locked.rlim_cur != RLIM_INFINITY) {
    return "the io_uring rings of " + std::to_string(loops) +
           " loops do not fit the limit on locked memory, which all of this user's processes "
           "share: RLIMIT_MEMLOCK (ulimit -l) is " +
           std::to_string(locked.rlim_cur >> 10) + " KiB";
  }
  const bool is_exhausted =
      error.value() == ENOMEM || error.value() == EMFILE || error.value() == ENFILE;
  return (is_exhausted ? "cannot start a loop on " + name : name + " is not available") + ": " +
         error.message();
}

}  // namespace

std::unique_ptr<Loop> make_loop(std::size_t one_of) {
  loops_sharing_memory = one_of;
  try {
    return std::make_unique<AsioLoop>();
  } catch (const boost::system::system_error& error) {
    throw Unavailable(why_no_loop(error.code(), one_of));
  }
}

bool uses_io_uring() { return is_io_uring; }

}  // namespace tandem::loop
