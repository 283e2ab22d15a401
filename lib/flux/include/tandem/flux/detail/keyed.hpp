#pragma once

#include <functional>
#include <map>
#include <memory>
#include <type_traits>
#include <unordered_map>
#include <utility>

namespace tandem::flux::detail {

/// A hash table where the key has std::hash, and otherwise a tree.
template <class Key, class Value, template <class> class Allocator = std::allocator,
          class Memory = Allocator<std::pair<const Key, Value>>>
using KeyedBy =
    std::conditional_t<std::is_default_constructible_v<std::hash<Key>>,
                       std::unordered_map<Key, Value, std::hash<Key>, std::equal_to<Key>, Memory>,
                       std::map<Key, Value, std::less<Key>, Memory>>;

}  // namespace tandem::flux::detail
