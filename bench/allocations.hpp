#pragma once

#include <cstdint>
#include <functional>

namespace tandem::bench {

struct Allocations {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
};

/// What all threads ask of operator new while `action` runs. At other times nothing is counted, so
/// that counting costs the timed code nothing.
Allocations count_allocations(const std::function<void()>& action);

}  // namespace tandem::bench
