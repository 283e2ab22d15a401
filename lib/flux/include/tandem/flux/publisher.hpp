#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "tandem/flux/demand.hpp"
#include "tandem/flux/errors.hpp"

namespace tandem::flux {

/// The item of a Mono that has nothing to say but "done". Functions that return void yield it.
struct Unit {
  friend bool operator==(Unit, Unit) = default;
};

namespace detail {

/// The base of every publisher. `single`: at most one item, with the end right behind it.
/// `synchronous`: it offers `cursor()` (see pull.hpp) in place of `connect()` (see connect.hpp).
template <class T, bool Single, bool Synchronous = false>
struct Source {
  using Item = T;
  static constexpr bool single = Single;
  static constexpr bool synchronous = Synchronous;
};

/// Stands for a pipeline that has failed a static_assert, so that no further errors follow.
struct Invalid {};

template <class...>
inline constexpr bool never_true = false;

}  // namespace detail

/// A description of a sequence. Nothing runs until it is subscribed to, and each subscription runs
/// its own copy.
template <class S>
concept Publisher = requires {
  typename S::Item;
  S::single;
  S::synchronous;
};

template <class S>
using ItemOf = typename S::Item;

template <class S, class T>
concept PublisherOf = Publisher<S> && std::same_as<ItemOf<S>, T>;

/// The right-hand side of `publisher | operator`: any function of a publisher.
template <class F>
struct Operator {
  F apply;
};

template <class F>
Operator(F) -> Operator<F>;

template <class S, class F>
auto operator|(S&& source, Operator<F> op) {
  using Plain = std::remove_cvref_t<S>;
  if constexpr (std::same_as<Plain, detail::Invalid>) {
    return detail::Invalid{};
  } else if constexpr (!Publisher<Plain>) {
    static_assert(detail::never_true<S>, "flux: the left side of | is not a publisher");
    return detail::Invalid{};
  } else if constexpr (!std::is_constructible_v<Plain, S>) {
    static_assert(detail::never_true<S>, "flux: this publisher is move-only; use std::move");
    return detail::Invalid{};
  } else {
    return op.apply(Plain(std::forward<S>(source)));
  }
}

namespace detail {

struct Ignore {
  template <class... Args>
  void operator()(const Args&... /*ignored*/) const {}
};

struct Identity {
  template <class T>
  T operator()(T value) const {
    return value;
  }
};

/// Calls `f`, with Unit in place of void and a value in place of a reference.
template <class F, class... Args>
auto call(F& f, Args&&... args) {
  if constexpr (std::is_void_v<std::invoke_result_t<F&, Args...>>) {
    f(std::forward<Args>(args)...);
    return Unit{};
  } else {
    return f(std::forward<Args>(args)...);
  }
}

template <class F, class... Args>
using ResultOf = decltype(call(std::declval<F&>(), std::declval<Args>()...));

/// An operator made by `build(source, f)`, once `f` is known to take the source's items.
template <class F, class Build>
auto item_operator(F f, Build build) {
  return Operator{[f = std::move(f), build = std::move(build)]<class S>(S source) mutable {
    if constexpr (std::is_invocable_v<F&, ItemOf<S>>) {
      return build(std::move(source), std::move(f));
    } else {
      static_assert(never_true<S>, "flux: the function cannot be called with this item type");
      return Invalid{};
    }
  }};
}

}  // namespace detail
}  // namespace tandem::flux
