#pragma once

#include <utility>

#include "tandem/flux/detail/follow.hpp"

namespace tandem::flux {
namespace detail {

template <class S>
struct ConcatPlan : FixedPlan<S> {
  static bool follows(const Error& error, bool /*empty*/) { return !error; }
};

template <class A, class B>
struct ConcatCursor {
  CursorOf<A> first;
  CursorOf<B> second;

  bool finished() const { return first.finished() && second.finished(); }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    return first.drain(sink, halted) && second.drain(sink, halted);
  }
};

template <class A, class B>
struct Concat : Source<ItemOf<A>, false, A::synchronous && B::synchronous> {
  A first;
  B second;

  auto cursor() && {
    return ConcatCursor<A, B>{std::move(first).cursor(), std::move(second).cursor()};
  }

  template <class R>
  auto connect(R& out) && {
    return FollowOperation<A, ConcatPlan<B>, R>(std::move(first), {{std::move(second)}}, out);
  }
};

}  // namespace detail

/// The items of each source in turn; each is subscribed to when the one before completes. Fuses.
///
///     --1--2|   --3--4|   concat   --1--2--3--4|
template <Publisher First, Publisher... More>
auto concat(First first, More... more) {
  if constexpr (sizeof...(More) == 0) {
    return first;
  } else if constexpr ((PublisherOf<More, ItemOf<First>> && ...)) {
    auto rest = flux::concat(std::move(more)...);
    return detail::Concat<First, decltype(rest)>{{}, std::move(first), std::move(rest)};
  } else {
    static_assert(detail::never_true<First>, "flux: the sources must have one item type");
    return detail::Invalid{};
  }
}

template <Publisher Other>
auto concat_with(Other other) {
  return Operator{[other = std::move(other)](auto source) mutable {
    return flux::concat(std::move(source), std::move(other));
  }};
}

}  // namespace tandem::flux
