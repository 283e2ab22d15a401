#pragma once

#include <memory>
#include <optional>

#include "tandem/net/descriptor.hpp"
#include "tandem/wait/context.hpp"

// Waiting with plain system calls: the kernel parks the thread. Asio's synchronous read would not
// do, since it ignores SO_RCVTIMEO.
namespace tandem::wait {

/// Takes a blocking socket. A timeout of zero never waits.
class SocketChannel final : public Channel {
 public:
  explicit SocketChannel(net::Descriptor socket) : socket_(std::move(socket)) {}

  std::string_view read(Duration timeout) override;
  void write(net::Outgoing outgoing, Duration timeout) override;
  void finish_writing() override;
  void rest() override { buffer_.shrink(); }

  int descriptor() const override { return socket_.get(); }
  /// For another transport to go on with.
  net::Descriptor release() { return std::move(socket_); }

 private:
  net::Descriptor socket_;
  Duration read_timeout_{};
  Duration write_timeout_{};
  net::ReadBuffer buffer_;
};

/// Threads for calls that block. They start as needed, up to `bound`, and end when long idle.
std::unique_ptr<flux::Scheduler> elastic_pool(std::optional<std::size_t> bound);

/// One serves any number of threads.
class ThreadContext final : public Context {
 public:
  /// Branches run on a pool of their own. One that has found no thread by the time its caller has
  /// nothing else to do runs on the caller, so a bound cannot deadlock nested branches.
  explicit ThreadContext(std::optional<std::size_t> branch_threads = {})
      : branch_pool_(elastic_pool(branch_threads)) {}

  void sleep(Duration duration) override;
  Lease lease(Semaphore& semaphore) override;
  std::unique_ptr<Channel> connect(std::span<const net::Address> addresses,
                                   Duration timeout) override;
  void await(int descriptor, short events) override;
  void run_parallel(std::size_t count, const Branch& branch) override;
  void offload(const std::function<void()>& call) override { call(); }
  const void* home() const override { return nullptr; }

 private:
  std::unique_ptr<flux::Scheduler> branch_pool_;
};

}  // namespace tandem::wait
