#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "tandem/flux/scheduler.hpp"
#include "tandem/loop/readiness.hpp"
#include "tandem/loop/stream.hpp"
#include "tandem/net/descriptor.hpp"

namespace tandem::loop {

/// An event loop for one thread. The Scheduler's calls, `run_soon` and `stop` are thread-safe; the
/// rest belong to the loop's thread. Streams must be closed before it is destroyed.
class Loop : public flux::Scheduler {
 public:
  /// Runs until `stop`, and may then be called again.
  virtual void run() = 0;
  virtual void stop() = 0;

  /// Takes a non-blocking socket that is connected.
  virtual StreamPtr adopt(net::Descriptor socket) = 0;
  /// Takes one that is still connecting; `on_writable` gives the outcome.
  virtual StreamPtr adopt_connecting(net::Descriptor socket) = 0;
  /// Calls `on_ready` whenever `descriptor` is readable, until it returns false.
  virtual void watch(int descriptor, std::function<bool()> on_ready) = 0;

  /// `work` must not throw. It is dropped if the loop ends first.
  void run_soon(std::function<void()> work);

  Readiness& readiness() { return readiness_ ? *readiness_ : readiness_.emplace(*this); }

 private:
  std::optional<Readiness> readiness_;
};

// These two come from the Asio back end that the program links: tandem::loop_epoll or loop_uring.

/// Throws std::runtime_error where the kernel forbids the back end.
std::unique_ptr<Loop> make_loop();
bool uses_io_uring();

}  // namespace tandem::loop
