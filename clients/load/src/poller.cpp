#include "poller.hpp"

#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace tandem::load {
namespace {

constexpr std::uint32_t socket_edges = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET;

/// Setting a timer, sleeping and waking take about this long, and as much CPU as spinning does.
constexpr Duration shortest_sleep = std::chrono::microseconds(20);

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

std::span<const epoll_event> Poller::poll(std::size_t most, int timeout_ms) {
  const int count = epoll_wait(epoll_.get(), events_.data(), static_cast<int>(most), timeout_ms);
  return std::span(events_).first(static_cast<std::size_t>(std::max(count, 0)));
}

std::span<const epoll_event> Poller::wait(const Clock& clock, Time until) {
  Time now = clock.now();
  // Long batches save calls, but would keep a request waiting that is about to fall due.
  const std::size_t most =
      std::min(batch_, until - now > std::chrono::milliseconds(1) ? events_.size() : 64);
  if (until - now > shortest_sleep) {
    if (until < armed_ || armed_ <= now) arm(clock, until);
    return poll(most, -1);
  }
  do {
    if (const auto events = poll(most, 0); !events.empty()) return events;
    const Time before = std::exchange(now, clock.now());
    if (before < until) spun_ += std::min(now, until) - before;
  } while (now < until);
  return {};
}

void Poller::wake() { eventfd_write(waker_.get(), 1); }

}  // namespace tandem::load
