#include "context.hpp"

#include "tandem/app/session.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/loop/waits.hpp"

namespace tandem::fibers {

FiberChannel::FiberChannel(FiberScheduler& scheduler, loop::StreamPtr stream)
    : scheduler_(scheduler), stream_(std::move(stream)) {
  stream_->listen(*this);
}

std::string_view FiberChannel::read(wait::Duration timeout) {
  // After a timeout, the last read is still pending.
  if (!std::exchange(is_reading_, true)) stream_->read();
  await(is_reading_, timeout, "read");
  return received_;
}

void FiberChannel::write(net::Outgoing outgoing, wait::Duration timeout) {
  sent_this_turn_ += outgoing.size();
  outgoing_ = outgoing;
  while (!stream_->write(outgoing_)) {
    is_writing_ = true;
    await(is_writing_, timeout, "write");
  }
  if (sent_this_turn_ >= app::Session::bytes_per_turn) {
    sent_this_turn_ = 0;
    scheduler_.current().resume_soon();
    scheduler_.current().suspend();
  }
}

void FiberChannel::await(const bool& is_pending, wait::Duration timeout, const char* what) {
  sent_this_turn_ = 0;
  waiter_ = &scheduler_.current();
  awaited_ = &is_pending;
  waiter_->suspend_until(scheduler_.loop().now() + timeout);
  awaited_ = nullptr;
  if (is_pending) throw std::system_error(std::make_error_code(std::errc::timed_out), what);
  if (error_) throw std::system_error(error_, what);
}

void FiberChannel::on_read(std::string_view bytes, std::error_code error) {
  received_ = bytes;
  wake(is_reading_, error);
}

void FiberChannel::on_writable(std::error_code error) { wake(is_writing_, error); }

void FiberChannel::wake(bool& is_pending, std::error_code error) {
  is_pending = false;
  error_ = error;
  if (awaited_ == &is_pending) waiter_->resume();
}

void FiberContext::sleep(wait::Duration duration) {
  if (duration <= wait::Duration::zero()) return;
  scheduler_.current().suspend_until(scheduler_.loop().now() + duration);
}

wait::Lease FiberContext::lease(wait::Semaphore& semaphore) {
  struct ParkedFiber final : wait::Semaphore::Waiter {
    void run() noexcept override { fiber->resume_soon(); }
    Fiber* fiber = nullptr;
  };
  const flux::TimePoint asked_at = scheduler_.loop().now();
  ParkedFiber waiter;
  waiter.fiber = &scheduler_.current();
  if (!semaphore.acquire(waiter)) waiter.fiber->suspend();
  return {semaphore, asked_at};
}

std::unique_ptr<wait::Channel> FiberContext::connect(std::span<const net::Address> addresses,
                                                     wait::Duration timeout) {
  Fiber& fiber = scheduler_.current();
  loop::StreamPtr stream;
  flux::Error failure;
  loop::connect(scheduler_.loop(), addresses, timeout) |
      flux::subscribe([&](loop::StreamPtr connected) { stream = std::move(connected); },
                      [&](flux::Error error) {
                        failure = std::move(error);
                        fiber.resume_soon();
                      },
                      [&] { fiber.resume_soon(); });
  fiber.suspend();
  if (failure) std::rethrow_exception(failure);
  return std::make_unique<FiberChannel>(scheduler_, std::move(stream));
}

void FiberContext::await(int descriptor, short events) {
  struct WaitingFiber final : loop::Readiness::Waiter {
    void on_ready() noexcept override { fiber->resume(); }
    Fiber* fiber = nullptr;
  };
  WaitingFiber waiter;
  waiter.fiber = &scheduler_.current();
  scheduler_.loop().readiness().await(descriptor, events, waiter);
  waiter.fiber->suspend();
}

void FiberContext::run_parallel(std::size_t count, const Branch& branch) {
  Fiber& parent = scheduler_.current();
  std::size_t running = 0;
  flux::Error failure;
  const auto keeping_failure = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  };
  for (std::size_t index = 0; index < count; ++index) {
    keeping_failure([&] {
      scheduler_.spawn([&, index] {
        keeping_failure([&] { branch(*this, index); });
        if (--running == 0) parent.resume_soon();
      });
      ++running;
    });
  }
  if (running > 0) parent.suspend();
  if (failure) std::rethrow_exception(failure);
}

void FiberContext::offload(const std::function<void()>& call) {
  struct OffloadTask final : flux::Task {
    void run() noexcept override {
      (*call)();
      fiber->resume_soon();
    }
    void reject(flux::Error error) noexcept override {
      failure = std::move(error);
      fiber->resume_soon();
    }
    const std::function<void()>* call = nullptr;
    Fiber* fiber = nullptr;
    flux::Error failure;
  };
  OffloadTask task;
  task.call = &call;
  task.fiber = &scheduler_.current();
  offload_pool_.post(task);
  task.fiber->suspend();
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace tandem::fibers
