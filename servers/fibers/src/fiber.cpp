#include "fiber.hpp"

namespace tandem::fibers {

using boost::context::stack_context;
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

Carrier::~Carrier() {
  for (stack_context& stack : spare_stacks_) allocator_.deallocate(stack);
}

void Carrier::spawn(std::function<void(Fiber&)> body) {
  (new Fiber(*this, std::move(body)))->resume_soon();
}

stack_context Carrier::take_stack() {
  if (spare_stacks_.empty()) return allocator_.allocate();
  const stack_context stack = spare_stacks_.back();
  spare_stacks_.pop_back();
  return stack;
}

void Carrier::give_back(stack_context stack) {
  if (spare_stacks_.size() == most_spare_stacks) return allocator_.deallocate(stack);
  spare_stacks_.push_back(stack);
}

Fiber::Fiber(Carrier& carrier, std::function<void(Fiber&)> body)
    : carrier_(carrier), body_(std::move(body)), stack_(carrier.take_stack()) {
  other_side_ = make_fcontext(stack_.sp, stack_.size, [](transfer_t from) {
    Fiber& self = *static_cast<Fiber*>(from.data);
    self.switches_.entered_fiber();
    self.other_side_ = from.fctx;
    self.body_(self);
    self.has_ended_ = true;
    self.suspend();
  });
}

Fiber::~Fiber() { carrier_.give_back(stack_); }

void Fiber::resume() {
  carrier_.current_ = this;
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

bool Fiber::suspend_until(flux::TimePoint time) {
  carrier_.loop().post_at(*this, time);
  suspend();
  return carrier_.loop().cancel(*this);
}

}  // namespace tandem::fibers
