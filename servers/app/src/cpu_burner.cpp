#include "tandem/app/cpu_burner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

namespace tandem::app {
namespace {

using namespace std::chrono_literals;

template <clockid_t Id>
CpuBurner::Time read_clock() {
  timespec time{};
  ::clock_gettime(Id, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

CoarseClock::CoarseClock(std::chrono::nanoseconds tick)
    : HttpError(
          501,
          fmt::format("a cpu step cannot be timed here: the monotonic clock ticks only every {} us",
                      tick / 1us)) {}

CpuBurner::CpuBurner(Clocks clocks) : clocks_(std::move(clocks)) {
  const Time step = shortest_wall_step();
  if (step > 100us) throw CoarseClock(step);
  longest_own_step_ = std::max<Time>(10 * step, 10us);
  trusts_cpu_clock_ = cpu_clock_is_fine();
}

const CpuBurner& CpuBurner::of_this_machine() {
  static const CpuBurner burner({read_clock<CLOCK_MONOTONIC>, read_clock<CLOCK_THREAD_CPUTIME_ID>});
  return burner;
}

CpuBurner::Time CpuBurner::shortest_wall_step() const {
  Time shortest = Time::max();
  Time last = clocks_.wall();
  for (int steps = 0; steps < 8;) {
    const Time now = clocks_.wall();
    if (now == last) continue;
    shortest = std::min(shortest, now - last);
    last = now;
    ++steps;
  }
  return shortest;
}

/// By a majority, since a fine clock stands still too while a hypervisor's share is taken off it.
bool CpuBurner::cpu_clock_is_fine() const {
  constexpr int trials = 15;
  int moved = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Time before = clocks_.thread_cpu();
    spin(5us);
    if (clocks_.thread_cpu() != before) ++moved;
  }
  return moved > trials / 2;
}

void CpuBurner::spin(Time wall_time) const {
  const Time until = clocks_.wall() + wall_time;
  while (clocks_.wall() < until) {
  }
}

void CpuBurner::burn(Time amount) const {
  trusts_cpu_clock_ ? burn_by_cpu_clock(amount) : burn_by_wall_steps(amount);
}

/// Reading the thread's clock is a system call, so the wall clock paces each stretch, and the
/// thread's clock then says how much of it was lost to other threads.
void CpuBurner::burn_by_cpu_clock(Time amount) const {
  const Time goal = clocks_.thread_cpu() + amount;
  for (Time left = amount; left > Time::zero(); left = goal - clocks_.thread_cpu()) spin(left);
}

/// While the thread runs, one reading of the wall clock closely follows the last. A long step
/// between two is time that another thread had, and does not count.
void CpuBurner::burn_by_wall_steps(Time amount) const {
  for (Time last = clocks_.wall(); amount > Time::zero();) {
    const Time now = clocks_.wall();
    amount -= std::min(now - last, longest_own_step_);
    last = now;
  }
}

}  // namespace tandem::app
