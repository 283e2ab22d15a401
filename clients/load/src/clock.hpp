#pragma once

#include <chrono>

#include "tandem/spec/units.hpp"

namespace tandem::load {

using spec::Duration;

/// A moment, counted from the start of the warm-up.
using Time = Duration;
/// Later than any run lasts, with room to add a timeout.
inline constexpr Time never = Time::max() / 4;

inline double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

struct Clock {
  std::chrono::steady_clock::time_point origin;

  Time now() const { return std::chrono::steady_clock::now() - origin; }
};

/// The stretch that is measured. Where a number of requests ends it, `end` is `never`.
struct Window {
  Time start{};
  Time end = never;

  bool holds(Time time) const { return time >= start && time < end; }
};

}  // namespace tandem::load
