#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "tandem/flux/detail/resubscribe.hpp"

namespace tandem::flux {
namespace detail {

struct RepeatRule {
  std::int64_t left;
  Scheduler* scheduler = nullptr;

  std::optional<Duration> again(const Error& error, bool /*empty*/) {
    if (error || left-- == 0) return std::nullopt;
    return Duration::zero();
  }
};

template <class WaitBefore>
struct WhenEmptyRule {
  std::int64_t repeats;
  WaitBefore wait_before;
  Scheduler* scheduler;
  std::int64_t done = 0;

  std::optional<Duration> again(const Error& error, bool empty) {
    if (error || !empty) return std::nullopt;
    if (done == repeats) throw ExhaustedError("repeat_when_empty: still empty after every repeat");
    return wait_before(++done);
  }
};

template <class WaitBefore>
auto when_empty(std::int64_t repeats, WaitBefore wait_before, Scheduler* scheduler) {
  require(repeats >= 0, "repeat_when_empty: the count is negative");
  return resubscribe<false>(WhenEmptyRule<WaitBefore>{repeats, std::move(wait_before), scheduler});
}

}  // namespace detail

/// Subscribes again after completion, `repeats` more times. The stack and the memory stay flat.
///
///     --1--2|   repeat(1)   --1--2--1--2|
inline auto repeat(std::int64_t repeats = unbounded) {
  detail::require(repeats >= 0, "repeat: the count is negative");
  return detail::resubscribe<true>(detail::RepeatRule{repeats});
}

/// Polls: subscribes again while the source completes without an item, after a wait of
/// `wait_before(n)` for the nth repeat, from 1. After `repeats` it fails with ExhaustedError.
template <class WaitBefore>
auto repeat_when_empty(std::int64_t repeats, WaitBefore wait_before, Scheduler& scheduler) {
  return detail::when_empty(repeats, std::move(wait_before), &scheduler);
}

/// The same without waits.
inline auto repeat_when_empty(std::int64_t repeats) {
  return detail::when_empty(repeats, [](std::int64_t /*n*/) { return Duration::zero(); }, nullptr);
}

}  // namespace tandem::flux
