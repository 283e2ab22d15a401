#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "tandem/flux/detail/stage.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct BufferStage : Stage<std::vector<T>> {
  static constexpr bool trails = true;
  Demand size;
  ResetOnCopy<std::vector<T>> items = {};

  Demand ratio() const { return size; }
  bool has_last() const { return !items.value.empty(); }
  std::vector<T> last() { return std::exchange(items.value, {}); }

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    // A huge size may be meant as "all", so no more than this is reserved ahead.
    constexpr Demand most_reserved = 4096;
    if (!has_last()) items.value.reserve(static_cast<std::size_t>(std::min(size, most_reserved)));
    items.value.push_back(std::move(item));
    if (std::ssize(items.value) == size) emit(last());
    return true;
  }
};

}  // namespace detail

/// A std::vector of each `size` items, and at completion one of the rest. Fuses.
///
///     --1--2--3--4--5--|   buffer(3)   --------[1 2 3]--[4 5]|
inline auto buffer(Demand size) {
  detail::require(size > 0, "buffer: the size must be positive");
  return detail::stage_operator<detail::BufferStage>(size);
}

}  // namespace tandem::flux
