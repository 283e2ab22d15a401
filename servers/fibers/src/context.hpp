#pragma once

#include "fiber.hpp"
#include "tandem/wait/context.hpp"

namespace tandem::fibers {

/// A stream with a blocking face, for whichever fiber of its scheduler calls it.
class FiberChannel final : public wait::Channel, loop::Stream::Listener {
 public:
  FiberChannel(FiberScheduler& scheduler, loop::StreamPtr stream);

  std::string_view read(wait::Duration timeout) override;
  void write(net::Outgoing outgoing, wait::Duration timeout) override;
  void finish_writing() override { stream_->finish_writing(); }
  int descriptor() const override { return stream_->descriptor(); }

  /// For another listener to go on with.
  loop::StreamPtr release() { return std::move(stream_); }

 private:
  void await(const bool& is_pending, wait::Duration timeout, const char* what);
  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override;
  void wake(bool& is_pending, std::error_code error);

  FiberScheduler& scheduler_;
  Fiber* waiter_ = nullptr;
  const bool* awaited_ = nullptr;
  std::string_view received_;
  net::Outgoing outgoing_;
  std::error_code error_;
  std::uint64_t sent_this_turn_ = 0;
  bool is_reading_ = false;
  bool is_writing_ = false;
  loop::StreamPtr stream_;
};

/// Waits by switching to the loop. One serves all the fibers of a scheduler.
class FiberContext final : public wait::Context {
 public:
  FiberContext(loop::Loop& loop, flux::Scheduler& offload_pool)
      : scheduler_(loop), offload_pool_(offload_pool) {}

  FiberScheduler& scheduler() { return scheduler_; }

  void sleep(wait::Duration duration) override;
  wait::Lease lease(wait::Semaphore& semaphore) override;
  std::unique_ptr<wait::Channel> connect(std::span<const net::Address> addresses,
                                         wait::Duration timeout) override;
  void await(int descriptor, short events) override;
  void run_parallel(std::size_t count, const Branch& branch) override;
  void offload(const std::function<void()>& call) override;
  const void* home() const override { return this; }

 private:
  FiberScheduler scheduler_;
  flux::Scheduler& offload_pool_;
};

}  // namespace tandem::fibers
