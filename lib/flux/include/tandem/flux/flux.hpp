#pragma once

#include <concepts>
#include <utility>

#include "tandem/flux/detail/erased.hpp"

namespace tandem::flux {

/// Any publisher of T, for where a signature needs one type. It costs an allocation to make, one
/// for each subscription, and a virtual call for each item. Copies share the publisher.
template <class T>
class Flux : public detail::Source<T, false> {
 public:
  /// Completes without an item.
  Flux() = default;

  template <class S>
    requires(Publisher<S> && !std::derived_from<S, Flux>)
  Flux(S source) {
    if constexpr (PublisherOf<S, T>) {
      source_ = detail::AnySource<T>(std::move(source));
    } else {
      static_assert(detail::never_true<S>, "flux: the pipeline's item type is not this Flux's");
    }
  }

  Flux(detail::Invalid /*reported*/) {}

  // The rest is for operators.

  Demand most_items() const { return source_.most_items(); }
  void emit_all(detail::SinkRef<T> sink) && { std::move(source_).emit_all(sink); }

  bool drainable() const { return source_.drainable(); }

  template <class Sink>
  void drain_all(Sink& sink) && {
    if constexpr (std::same_as<Sink, detail::SinkRef<T>>) {
      std::move(source_).emit_all(sink);
    } else {
      std::move(source_).emit_all(detail::SinkRef<T>(&sink));
    }
  }

  template <class R>
  auto connect(R& out) && {
    return detail::ErasedOperation<T, R>(std::move(source_), out);
  }

 private:
  detail::AnySource<T> source_;
};

template <Publisher S>
Flux(S) -> Flux<ItemOf<S>>;

}  // namespace tandem::flux
