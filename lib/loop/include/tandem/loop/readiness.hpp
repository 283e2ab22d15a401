#pragma once

#include <vector>

#include "tandem/net/descriptor.hpp"

namespace tandem::loop {

class Loop;

/// One loop's waits on descriptors that a library owns and does the I/O on. Between two waits the
/// library may close one, or it may pass to another loop; neither of Asio's reactors allows that,
/// so these are kept in an epoll set of their own, which the loop watches.
class Readiness {
 public:
  class Waiter {
   public:
    /// May come early, so the I/O that follows must not block.
    virtual void on_ready() noexcept = 0;

   protected:
    ~Waiter() = default;
  };

  explicit Readiness(Loop& loop);

  /// Tells `waiter` once, from the loop, of one of poll(2)'s `events`, an error or a hang-up. One
  /// wait at a time for each descriptor. Throws std::system_error.
  void await(int descriptor, short events, Waiter& waiter);
  /// Withdraws a wait that is pending.
  void forget(int descriptor) noexcept;

 private:
  void dispatch();

  net::Descriptor set_;
  std::vector<Waiter*> waiters_;  ///< By descriptor.
};

}  // namespace tandem::loop
