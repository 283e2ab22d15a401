#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>

#include "tandem/flux/detail/resubscribe.hpp"

namespace tandem::flux {

/// Waits that double, from `first` up to `max`.
struct Backoff {
  Duration first = std::chrono::milliseconds(100);
  Duration max = Duration::max();
  double jitter = 0.5;  // each wait varies at random by up to this share, within first and max
};

namespace detail {

struct AnyError {
  bool operator()(const Error& /*error*/) const { return true; }
};

inline Duration jittered(Duration wait, const Backoff& backoff) {
  if (backoff.jitter == 0) return wait;
  static thread_local std::minstd_rand random(std::random_device{}());
  const double share = std::uniform_real_distribution(-backoff.jitter, backoff.jitter)(random);
  const auto half_change = std::chrono::duration_cast<Duration>(wait / 2 * share);
  const Duration half = std::min(wait / 2 + half_change, backoff.max / 2);
  return std::max(half * 2, backoff.first);
}

template <class When>
struct RetryRule {
  std::int64_t left;
  When when;
  Scheduler* scheduler = nullptr;
  Backoff backoff = {.first = Duration::zero(), .jitter = 0};
  Duration wait = backoff.first;

  std::optional<Duration> again(const Error& error, bool /*empty*/) {
    if (!error || left == 0 || !when(error)) return std::nullopt;
    --left;
    const Duration doubled = wait > backoff.max / 2 ? backoff.max : wait * 2;
    return jittered(std::exchange(wait, doubled), backoff);
  }
};

}  // namespace detail

/// Subscribes again after an error for which `when(error)` is true, up to `retries` times, and then
/// passes the last error on. The stack and the memory stay flat.
///
///     --1--X   retry(1)   --1----1--X
template <class When = detail::AnyError>
  requires std::predicate<When&, const Error&>
auto retry(std::int64_t retries, When when = {}) {
  detail::require(retries >= 0, "retry: the count is negative");
  return detail::resubscribe<false>(detail::RetryRule<When>{retries, std::move(when)});
}

/// The same, with a wait before each retry.
template <class When = detail::AnyError>
auto retry(std::int64_t retries, Backoff backoff, Scheduler& scheduler, When when = {}) {
  detail::require(retries >= 0, "retry: the count is negative");
  detail::require(backoff.first >= Duration::zero() && backoff.first <= backoff.max,
                  "retry: the first wait must be from zero to the longest");
  detail::require(backoff.jitter >= 0 && backoff.jitter <= 1, "retry: jitter must be from 0 to 1");
  return detail::resubscribe<false>(
      detail::RetryRule<When>{retries, std::move(when), &scheduler, backoff});
}

}  // namespace tandem::flux
