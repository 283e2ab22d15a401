#pragma once

#include <sys/epoll.h>

#include <array>
#include <span>

#include "clock.hpp"
#include "tandem/net/descriptor.hpp"

namespace tandem::load {

/// One thread's wait for its sockets, for a moment, or for another thread. Sockets are watched
/// for edges, once and for good, so a request costs no call here but its share of `wait`.
class Poller {
 public:
  static constexpr std::size_t descriptors = 3;

  Poller();

  /// `owner` comes back as the event's `data.ptr`. False, with `errno` set, if it is refused.
  bool watch(int socket, void* owner);
  /// Has the socket reported again if it is still ready.
  void remind(int socket, void* owner);

  /// Returns by `until`, and may do so sooner with nothing. An event's owner may be null.
  std::span<const epoll_event> wait(const Clock& clock, Time until);
  void limit_batches(std::size_t events) { batch_ = events; }
  /// The time so far in which it has spun, rather than slept, with nothing to do.
  Duration spun() const { return spun_; }
  /// Ends a `wait`, now or to come. Safe to call from any thread.
  void wake();

 private:
  bool control(int operation, int descriptor, std::uint32_t events, void* owner);
  std::span<const epoll_event> poll(std::size_t most, int timeout_ms);
  void arm(const Clock& clock, Time time);

  net::Descriptor epoll_;
  net::Descriptor timer_;  ///< Exact, where epoll's own timeout counts in milliseconds.
  net::Descriptor waker_;
  Time armed_ = Time::min();
  Duration spun_{};
  std::array<epoll_event, 256> events_{};
  std::size_t batch_ = events_.size();
};

}  // namespace tandem::load
