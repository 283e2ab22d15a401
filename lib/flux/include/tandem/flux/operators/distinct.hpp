#pragma once

#include <memory_resource>
#include <optional>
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
  static constexpr bool borrows = true;
  static constexpr bool drops = true;
  KeyOf key_of;
  ResetOnCopy<SeenKeys<ResultOf<KeyOf, const T&>>> seen = {};

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    if (seen.value.keys.try_emplace(key_of(std::as_const(item))).second)
      emit(std::forward<U>(item));
    return true;
  }
};

template <class T, class KeyOf>
struct ChangesStage : Stage<T> {
  static constexpr bool borrows = true;
  static constexpr bool drops = true;
  KeyOf key_of;
  ResetOnCopy<std::optional<ResultOf<KeyOf, const T&>>> previous = {};

  template <class U, class Emit>
  bool next(U&& item, Emit&& emit) {
    auto&& key = key_of(std::as_const(item));
    if (previous.value && *previous.value == key) return true;
    previous.value.emplace(std::forward<decltype(key)>(key));
    emit(std::forward<U>(item));
    return true;
  }
};

/// The key that is the item itself, which is copied only where it is kept.
struct WholeItem {
  template <class T>
  const T& operator()(const T& item) const {
    return item;  // NOLINT(bugprone-return-const-ref-from-parameter): the item outlives its key
  }
};

}  // namespace detail

/// Drops each item whose `key_of(item)` has come before. It remembers every key, which needs
/// std::hash or `<`. Fuses.
///
///     --1--2--1--3--|   distinct()   --1--2-----3--|
template <class KeyOf = detail::WholeItem>
auto distinct(KeyOf key_of = {}) {
  return detail::function_stage_operator<detail::DistinctStage>(std::move(key_of));
}

/// Drops each item whose `key_of(item)` equals that of the item before. Fuses.
///
///     --1--1--2--1--|   distinct_until_changed()   --1-----2--1--|
template <class KeyOf = detail::WholeItem>
auto distinct_until_changed(KeyOf key_of = {}) {
  return detail::function_stage_operator<detail::ChangesStage>(std::move(key_of));
}

}  // namespace tandem::flux
