#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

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

/// The kernel forbids a loop, or one of its limits leaves no room for it.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// These two come from the Asio reactor that the program links: tandem::loop_epoll or loop_uring.

/// `one_of` is how many loops the caller makes, which sizes their rings. Throws Unavailable.
std::unique_ptr<Loop> make_loop(std::size_t one_of = 1);
bool uses_io_uring();

}  // namespace tandem::loop
