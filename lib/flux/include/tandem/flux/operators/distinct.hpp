#pragma once

#include <memory_resource>
#include <utility>

#include "tandem/flux/detail/keyed.hpp"
#include "tandem/flux/detail/stage.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux {
namespace detail {

/// Keys are never removed, so they can come from an arena and not from an allocation each.
template <class Key>
struct SeenKeys {
  std::pmr::monotonic_buffer_resource arena;
  KeyedBy<Key, Unit, std::pmr::polymorphic_allocator> keys{&arena};
};

template <class T, class KeyOf>
struct DistinctStage : Stage<T> {
  static constexpr bool drops = true;
  KeyOf key_of;
  ResetOnCopy<SeenKeys<ResultOf<KeyOf, const T&>>> seen = {};

  template <class Emit>
  bool next(T&& item, Emit&& emit) {
    if (seen.value.keys.try_emplace(key_of(std::as_const(item))).second) emit(std::move(item));
    return true;
  }
};

}  // namespace detail

/// Drops each item whose `key_of(item)` has come before. It remembers every key, which needs
/// std::hash or `<`. Fuses.
///
///     --1--2--1--3--|   distinct()   --1--2-----3--|
template <class KeyOf = detail::Identity>
auto distinct(KeyOf key_of = {}) {
  return detail::function_stage_operator<detail::DistinctStage>(std::move(key_of));
}

}  // namespace tandem::flux
