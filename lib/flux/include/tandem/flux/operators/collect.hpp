#pragma once

#include <map>
#include <utility>
#include <vector>

#include "tandem/flux/detail/fold.hpp"

namespace tandem::flux {
namespace detail {

template <class T>
struct ListStage : FoldStage<std::vector<T>> {
  template <class Emit>
  bool next(T&& item, Emit&& /*emit*/) {
    this->result.value.push_back(std::move(item));
    return true;
  }
};

template <class T, class KeyOf, class ValueOf>
struct MapCollectStage : FoldStage<std::map<ResultOf<KeyOf, const T&>, ResultOf<ValueOf, T>>> {
  KeyOf key_of;
  ValueOf value_of;

  template <class Emit>
  bool next(T&& item, Emit&& /*emit*/) {
    auto key = key_of(std::as_const(item));
    this->result.value.insert_or_assign(std::move(key), value_of(std::move(item)));
    return true;
  }
};

template <class T, class Result, class F>
struct CollectStage : Summary<Result> {
  Result result;
  F add;
  [[no_unique_address]] CopyableLike<Result> copyable = {};

  Result last() { return std::move(result); }

  template <class Emit>
  bool next(T&& item, Emit&& /*emit*/) {
    add(result, std::move(item));
    return true;
  }
};

}  // namespace detail

/// One container, which starts as a copy of `seed` and which `add(container&, item)` fills in
/// place. Fuses.
///
///     --a--b--|   collect("", append)   --------"ab"|
template <class Result, class F>
auto collect(Result seed, F add) {
  return Operator{[seed = std::move(seed), add = std::move(add)]<class S>(S source) mutable {
    if constexpr (std::is_invocable_v<F&, Result&, ItemOf<S>>) {
      using St = detail::CollectStage<ItemOf<S>, Result, F>;
      return detail::staged(std::move(source), St{{}, std::move(seed), std::move(add)});
    } else {
      static_assert(detail::never_true<S>,
                    "flux: the function must take a reference to the container, and an item");
      return detail::Invalid{};
    }
  }};
}

/// One std::vector of all the items. Fuses.
///
///     --1--2--3--|   collect_list()   -----------[1 2 3]|
inline auto collect_list() { return detail::stage_operator<detail::ListStage>(); }

/// One std::map from `key_of(item)` to `value_of(item)`. A later item replaces an earlier one with
/// the same key. Fuses.
template <class KeyOf, class ValueOf = detail::Identity>
auto collect_map(KeyOf key_of, ValueOf value_of = {}) {
  return detail::item_operator(
      std::move(key_of), [value_of = std::move(value_of)]<class S>(S source, KeyOf key) mutable {
        using St = detail::MapCollectStage<ItemOf<S>, KeyOf, ValueOf>;
        return detail::staged(std::move(source), St{{}, std::move(key), std::move(value_of)});
      });
}

}  // namespace tandem::flux
