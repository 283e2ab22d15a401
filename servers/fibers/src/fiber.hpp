#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <functional>
#include <vector>

#include "stack_switches.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::fibers {

class Fiber;

/// Runs fibers on a loop. It keeps the stacks of those that have ended, since mapping one costs
/// more than most requests.
class FiberScheduler {
 public:
  explicit FiberScheduler(loop::Loop& loop) : loop_(loop) {}
  FiberScheduler(const FiberScheduler&) = delete;
  FiberScheduler& operator=(const FiberScheduler&) = delete;
  ~FiberScheduler();

  /// Starts `body` on the loop's next turn. It must not throw.
  void spawn(std::function<void()> body);

  loop::Loop& loop() { return loop_; }
  /// The fiber that is running now.
  Fiber& current() { return *current_; }

 private:
  friend class Fiber;

  boost::context::stack_context take_stack();
  void give_back(boost::context::stack_context stack);

  static constexpr std::size_t stack_size = std::size_t{256} << 10;
  static constexpr std::size_t most_spare_stacks = 4096;

  loop::Loop& loop_;
  Fiber* current_ = nullptr;
  boost::context::protected_fixedsize_stack allocator_{stack_size};
  std::vector<boost::context::stack_context> spare_stacks_;
};

/// A stack that takes turns on its scheduler's thread. It owns itself until its body returns.
///
/// It uses Boost.Context's switch and not Boost.Fiber, since the loop is already the scheduler.
/// Owning the switch also lets the sanitizers be told of it.
class Fiber final : flux::Task {
 public:
  // On the fiber. Each returns when something resumes it.

  void suspend();
  /// Or at `time`, if that comes first.
  void suspend_until(flux::TimePoint time);

  /// From the loop's own stack: runs the fiber until it suspends again.
  void resume();
  /// From any stack or thread, once for a `suspend` that has been or is about to be called.
  void resume_soon() { scheduler_.loop().post(*this); }

 private:
  friend class FiberScheduler;

  Fiber(FiberScheduler& scheduler, std::function<void()> body);
  ~Fiber();

  void run() noexcept override { resume(); }
  void reject(flux::Error) noexcept override {}

  FiberScheduler& scheduler_;
  std::function<void()> body_;
  boost::context::stack_context stack_;
  boost::context::detail::fcontext_t other_side_;
  StackSwitches switches_;
  bool has_ended_ = false;
};

}  // namespace tandem::fibers
