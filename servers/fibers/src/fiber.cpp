#include "fiber.hpp"

namespace tandem::fibers {

using boost::context::stack_context;
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

FiberScheduler::~FiberScheduler() {
  for (stack_context& stack : spare_stacks_) allocator_.deallocate(stack);
}

void FiberScheduler::spawn(std::function<void()> body) {
  (new Fiber(*this, std::move(body)))->resume_soon();
}

stack_context FiberScheduler::take_stack() {
  if (spare_stacks_.empty()) return allocator_.allocate();
  const stack_context stack = spare_stacks_.back();
  spare_stacks_.pop_back();
  return stack;
}

void FiberScheduler::give_back(stack_context stack) {
  if (spare_stacks_.size() == most_spare_stacks) return allocator_.deallocate(stack);
  spare_stacks_.push_back(stack);
}

Fiber::Fiber(FiberScheduler& scheduler, std::function<void()> body)
    : scheduler_(scheduler), body_(std::move(body)), stack_(scheduler.take_stack()) {
  other_side_ = make_fcontext(stack_.sp, stack_.size, [](transfer_t from) {
    Fiber& self = *static_cast<Fiber*>(from.data);
    self.switches_.entered_fiber();
    self.other_side_ = from.fctx;
    self.body_();
    self.has_ended_ = true;
    self.suspend();
  });
}

Fiber::~Fiber() { scheduler_.give_back(stack_); }

void Fiber::resume() {
  scheduler_.current_ = this;
  switches_.leaving_loop(stack_);
  other_side_ = jump_fcontext(other_side_, this).fctx;
  switches_.entered_loop();
  if (has_ended_) delete this;
}

void Fiber::suspend() {
  switches_.leaving_fiber(has_ended_);
  other_side_ = jump_fcontext(other_side_, nullptr).fctx;
  switches_.entered_fiber();
}

void Fiber::suspend_until(flux::TimePoint time) {
  scheduler_.loop().post_at(*this, time);
  suspend();
  scheduler_.loop().cancel(*this);
}

}  // namespace tandem::fibers
