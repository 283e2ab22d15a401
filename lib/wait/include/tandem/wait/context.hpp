#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "tandem/net/address.hpp"
#include "tandem/net/transfer.hpp"
#include "tandem/wait/semaphore.hpp"

namespace tandem::wait {

using flux::Duration;

/// A blocking transport, for one caller at a time. Failures throw std::system_error; running out
/// of `timeout` with no byte moved is std::errc::timed_out.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Some bytes, which hold until the next call of `read` or `rest`; none once the peer has closed.
  virtual std::string_view read(Duration timeout) = 0;
  virtual void write(net::Outgoing outgoing, Duration timeout) = 0;
  /// Tells the peer that nothing more will be written.
  virtual void finish_writing() = 0;
  /// No read will come for a while, so memory can go.
  virtual void rest() {}
  /// The socket that it reads directly, or -1.
  virtual int descriptor() const { return -1; }
};

/// Every way in which blocking code may wait. Code that waits only through its Context runs
/// unchanged on a thread or a fiber, provided that it uses no `thread_local` and never waits inside
/// a `catch` block or a destructor.
class Context {
 public:
  using Branch = std::function<void(Context&, std::size_t index)>;

  virtual void sleep(Duration duration) = 0;
  virtual Lease lease(Semaphore& semaphore) = 0;
  virtual std::unique_ptr<Channel> connect(std::span<const net::Address> addresses,
                                           Duration timeout) = 0;
  /// For a descriptor on which a library does non-blocking I/O: waits for one of poll(2)'s
  /// `events`, an error or a hang-up. It may return early.
  virtual void await(int descriptor, short events) = 0;
  /// Runs `branch` for each index below `count` at once, waits for all, and rethrows a failure.
  virtual void run_parallel(std::size_t count, const Branch& branch) = 0;
  /// Runs `call`, which holds its thread, where that holds up nobody else. It must not throw.
  virtual void offload(const std::function<void()>& call) = 0;
  /// A channel may pass only between contexts that have the same home.
  virtual const void* home() const = 0;

 protected:
  ~Context() = default;
};

}  // namespace tandem::wait
