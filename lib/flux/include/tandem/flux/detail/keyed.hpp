#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <unordered_map>

namespace tandem::flux::detail {

/// A hash table where the key has std::hash, and otherwise a tree.
template <class Key, class Value>
using KeyedBy = std::conditional_t<std::is_default_constructible_v<std::hash<Key>>,
                                   std::unordered_map<Key, Value>, std::map<Key, Value>>;

}  // namespace tandem::flux::detail
