#pragma once

#include <boost/context/stack_context.hpp>
#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace tandem::fibers {

/// Tells the sanitizers of one fiber's switches. Boost.Context does so itself only in a build of
/// its own, which distributions do not ship. In other builds this does nothing.
class StackSwitches {
 public:
#if defined(__SANITIZE_ADDRESS__)
  void leaving_loop(const boost::context::stack_context& stack) {
    __sanitizer_start_switch_fiber(&loop_frames_, static_cast<char*>(stack.sp) - stack.size,
                                   stack.size);
  }
  void entered_fiber() { __sanitizer_finish_switch_fiber(frames_, &loop_stack_, &loop_size_); }
  void leaving_fiber(bool for_good) {
    if (for_good) __asan_handle_no_return();
    __sanitizer_start_switch_fiber(for_good ? nullptr : &frames_, loop_stack_, loop_size_);
  }
  void entered_loop() { __sanitizer_finish_switch_fiber(loop_frames_, nullptr, nullptr); }

 private:
  void* frames_ = nullptr;
  void* loop_frames_ = nullptr;
  const void* loop_stack_ = nullptr;
  std::size_t loop_size_ = 0;
#elif defined(__SANITIZE_THREAD__)
  ~StackSwitches() { __tsan_destroy_fiber(fiber_); }
  [[gnu::always_inline]] void leaving_loop(const boost::context::stack_context&) {
    loop_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber_, 0);
  }
  [[gnu::always_inline]] void leaving_fiber(bool) { __tsan_switch_to_fiber(loop_, 0); }
  void entered_fiber() {}
  void entered_loop() {}

 private:
  void* fiber_ = __tsan_create_fiber(0);
  void* loop_ = nullptr;
#else
  void leaving_loop(const boost::context::stack_context&) {}
  void entered_fiber() {}
  void leaving_fiber(bool) {}
  void entered_loop() {}
#endif
};

}  // namespace tandem::fibers
