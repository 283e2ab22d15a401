#include "poller.hpp"

#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace tandem::load {
namespace {

constexpr std::uint32_t socket_edges = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET;

}  // namespace

Poller::Poller()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)),
      waker_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  // As edges, neither has to be read.
  if (!epoll_ || !timer_ || !waker_ ||
      !control(EPOLL_CTL_ADD, timer_.get(), EPOLLIN | EPOLLET, nullptr) ||
      !control(EPOLL_CTL_ADD, waker_.get(), EPOLLIN | EPOLLET, nullptr)) {
    throw std::system_error(errno, std::generic_category(), "cannot make an event loop");
  }
}

bool Poller::control(int operation, int descriptor, std::uint32_t events, void* owner) {
  epoll_event event{.events = events, .data = {.ptr = owner}};
  return epoll_ctl(epoll_.get(), operation, descriptor, &event) == 0;
}

bool Poller::watch(int socket, void* owner) {
  return control(EPOLL_CTL_ADD, socket, socket_edges, owner);
}

void Poller::remind(int socket, void* owner) {
  control(EPOLL_CTL_MOD, socket, socket_edges, owner);
}

void Poller::arm(const Clock& clock, Time time) {
  const auto [seconds, nanoseconds] =
      std::lldiv(Duration((clock.origin + time).time_since_epoch()).count(), 1'000'000'000);
  const itimerspec setting{.it_value = {.tv_sec = seconds, .tv_nsec = nanoseconds}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
  armed_ = time;
}

std::span<const epoll_event> Poller::wait(const Clock& clock, Time now, Time until) {
  const bool sleeps = until > now;
  if (sleeps && (until < armed_ || armed_ <= now)) arm(clock, until);
  const int count =
      epoll_wait(epoll_.get(), events_.data(), static_cast<int>(events_.size()), sleeps ? -1 : 0);
  return std::span(events_).first(static_cast<std::size_t>(std::max(count, 0)));
}

void Poller::wake() { eventfd_write(waker_.get(), 1); }

}  // namespace tandem::load
