#include "tandem/loop/readiness.hpp"

#include <sys/epoll.h>

#include <array>

#include "tandem/loop/loop.hpp"

namespace tandem::loop {

Readiness::Readiness(Loop& loop) : set_(net::checked(::epoll_create1(EPOLL_CLOEXEC), "epoll")) {
  loop.watch(set_.get(), [this] {
    dispatch();
    return true;
  });
}

void Readiness::await(int descriptor, short events, Waiter& waiter) {
  const auto index = static_cast<std::size_t>(net::checked(descriptor, "await"));
  if (waiters_.size() <= index) waiters_.resize(index + 1);
  epoll_event event{static_cast<std::uint32_t>(events) | EPOLLONESHOT, {.fd = descriptor}};
  if (::epoll_ctl(set_.get(), EPOLL_CTL_MOD, descriptor, &event) != 0) {
    net::checked(::epoll_ctl(set_.get(), EPOLL_CTL_ADD, descriptor, &event), "epoll_ctl");
  }
  waiters_[index] = &waiter;
}

void Readiness::forget(int descriptor) noexcept {
  waiters_[static_cast<std::size_t>(descriptor)] = nullptr;
}

void Readiness::dispatch() {
  std::array<epoll_event, 64> events;
  const int count = ::epoll_wait(set_.get(), events.data(), events.size(), 0);
  for (int at = 0; at < count; ++at) {
    const auto index = static_cast<std::size_t>(events[static_cast<std::size_t>(at)].data.fd);
    if (Waiter* waiter = std::exchange(waiters_[index], nullptr)) waiter->on_ready();
  }
}

}  // namespace tandem::loop
