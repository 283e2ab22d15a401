#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/fold.hpp"

namespace tandem::flux {
namespace detail {

/// A running result that starts as `seed`.
template <class Result, class F>
struct Seeded {
  using Value = Result;
  F combine;
  Result seed;
  [[no_unique_address]] CopyableLike<Result> copyable = {};

  static bool has_value() { return true; }
  Result& value() { return seed; }

  template <class T>
  void add(T&& item) {
    seed = combine(std::move(seed), std::forward<T>(item));
  }
};

/// A running result that starts as the first item.
template <class T, class F>
struct Unseeded {
  using Value = T;
  F combine;
  ResetOnCopy<std::optional<T>> sum = {};

  bool has_value() const { return sum.value.has_value(); }
  T& value() { return *sum.value; }

  void add(T&& item) {
    if (!has_value()) return void(sum.value.emplace(std::move(item)));
    value() = combine(std::move(value()), std::move(item));
  }
};

struct NoSeed {};

/// The operator whose stage is `St<item type, running result>`.
template <template <class, class> class St, class F, class Seed = NoSeed>
auto accumulate(F combine, Seed seed = {}) {
  return Operator{[combine = std::move(combine),
                   seed = std::move(seed)]<class S>(S source) mutable {
    using T = ItemOf<S>;
    constexpr bool seeded = !std::is_same_v<Seed, NoSeed>;
    if constexpr (!std::is_invocable_v<F&, std::conditional_t<seeded, Seed, T>, T>) {
      static_assert(never_true<S>, "flux: the function must take the result so far and an item");
      return Invalid{};
    } else if constexpr (seeded) {
      return staged(std::move(source),
                    St<T, Seeded<Seed, F>>{{}, {std::move(combine), std::move(seed)}});
    } else {
      static_cast<void>(seed);
      return staged(std::move(source), St<T, Unseeded<T, F>>{{}, {std::move(combine)}});
    }
  }};
}

template <class T, class Sum>
struct ReduceStage : Summary<typename Sum::Value> {
  Sum sum;

  bool has_last() const { return sum.has_value(); }
  auto last() { return std::move(sum.value()); }

  template <class Emit>
  bool next(T&& item, Emit&& /*emit*/) {
    sum.add(std::move(item));
    return true;
  }
};

template <class T>
struct CountStage : FoldStage<std::int64_t> {
  static constexpr bool borrows = true;

  template <class Emit>
  bool next(const T& /*item*/, Emit&& /*emit*/) {
    ++result.value;
    return true;
  }
};

}  // namespace detail

/// One result: `seed`, replaced by `combine(result, item)` for each item. Fuses.
///
///     --1--2--3--|   reduce(0, +)   -----------6|
template <class Result, class F>
auto reduce(Result seed, F combine) {
  return detail::accumulate<detail::ReduceStage>(std::move(combine), std::move(seed));
}

/// The same with the first item as the seed, so empty for an empty source.
template <class F>
auto reduce(F combine) {
  return detail::accumulate<detail::ReduceStage>(std::move(combine));
}

/// The number of items, as a std::int64_t.
inline auto count() { return detail::stage_operator<detail::CountStage>(); }

/// The first of the least items; empty for an empty source.
template <class Less = std::less<>>
auto min(Less less = {}) {
  return reduce([less = std::move(less)](auto best, auto item) mutable {
    return less(item, best) ? std::move(item) : std::move(best);
  });
}

/// The first of the greatest items; empty for an empty source.
template <class Less = std::less<>>
auto max(Less less = {}) {
  return flux::min(
      [less = std::move(less)](const auto& a, const auto& b) mutable { return less(b, a); });
}

}  // namespace tandem::flux
