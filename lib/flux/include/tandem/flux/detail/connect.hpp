#pragma once

#include <utility>

#include "tandem/flux/detail/pull.hpp"
#include "tandem/flux/publisher.hpp"

// `connect(publisher, receiver)` gives an operation: the state of one subscription, which holds the
// operations upstream of it as members. So a whole static chain is one object.
//
// An operation has `start()`, `request(n)` and `cancel()`. The last two may come from any thread at
// any time, before `start` and after the end too; n is positive. It is silent until started, and
// once cancelled it need not be started. None of the three throws.
//
// A receiver has `on_next(Item&&)`, `on_error(Error)`, `on_complete()` and `ref_count()`. The
// signals never overlap or nest, do not throw, and stop at the first error or completion.

namespace tandem::flux::detail {

template <class S, class R>
auto connect(S source, R& out) {
  if constexpr (S::synchronous) {
    return PullOperation<S, R>(std::move(source), out);
  } else {
    return std::move(source).connect(out);
  }
}

template <class S, class R>
using OperationOf = decltype(detail::connect(std::declval<S>(), std::declval<R&>()));

/// A publisher with no upstream, whose operation is `Operation<T, Settings, R>{settings,
/// receiver}`.
template <template <class, class, class> class Operation, class T, bool Single, class Settings>
struct AsyncSource : Source<T, Single> {
  Settings settings;

  template <class R>
  auto connect(R& out) && {
    return Operation<T, Settings, R>{std::move(settings), out};
  }
};

/// A publisher whose operation is `Operation<S, Settings, R>(source, settings, receiver)`.
template <template <class, class, class> class Operation, class S, class Settings,
          class T = ItemOf<S>, bool Single = S::single>
struct Lifted : Source<T, Single> {
  S source;
  Settings settings;

  template <class R>
  auto connect(R& out) && {
    return Operation<S, Settings, R>(std::move(source), std::move(settings), out);
  }
};

/// The operator that makes a Lifted with its source's item type.
template <template <class, class, class> class Operation, class Settings>
auto lift(Settings settings) {
  return Operator{[settings = std::move(settings)]<class S>(S source) mutable {
    return Lifted<Operation, S, Settings>{{}, std::move(source), std::move(settings)};
  }};
}

}  // namespace tandem::flux::detail
