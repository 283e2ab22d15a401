#pragma once

#include <type_traits>
#include <utility>

#include "tandem/flux/detail/follow.hpp"
#include "tandem/flux/sources/empty.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::flux {
namespace detail {

template <class E, class F>
struct ResumePlan {
  using Next = ResultOf<F, Error>;
  F resume;

  static bool follows(const Error& error, bool /*empty*/) {
    if constexpr (std::is_void_v<E>) {
      return error != nullptr;
    } else {
      return error && holds<E>(error);
    }
  }

  Next next(const Error& error) { return resume(Error(error)); }
};

template <class E, class T>
struct ReturnPlan : FixedPlan<Just<T, 1>> {
  static bool follows(const Error& error, bool empty) {
    return ResumePlan<E, Identity>::follows(error, empty);
  }
};

}  // namespace detail

// Each of these takes every error or, given an exception type E, only those of that type.

/// After an error, goes on with the publisher that `resume(Error)` returns.
///
///     --1--X   on_error_resume(--a--|)   --1----a--|
template <class E = void, class F>
auto on_error_resume(F resume) {
  static_assert(std::is_invocable_v<F&, Error>, "flux: the function must take a flux::Error");
  return Operator{[resume = std::move(resume)](auto source) mutable {
    return detail::with_fallback(std::move(source), detail::ResumePlan<E, F>{std::move(resume)});
  }};
}

/// After an error, gives `value` and completes.
template <class E = void, class V>
auto on_error_return(V value) {
  return Operator{[value = std::move(value)]<class S>(S source) mutable {
    using T = ItemOf<S>;
    return detail::with_fallback(std::move(source),
                                 detail::ReturnPlan<E, T>{{just<T>(std::move(value))}});
  }};
}

/// Replaces an error with the exception or Error that `translate(Error)` returns.
template <class E = void, class F>
auto on_error_map(F translate) {
  return Operator{[translate = std::move(translate)]<class S>(S source) mutable {
    return std::move(source) |
           on_error_resume<E>([translate = std::move(translate)](const Error& cause) mutable {
             return flux::error<ItemOf<S>>(translate(cause));
           });
  }};
}

}  // namespace tandem::flux
